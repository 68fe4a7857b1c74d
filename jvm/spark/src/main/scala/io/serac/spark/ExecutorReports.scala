package io.serac.spark

import java.util.concurrent.{CountDownLatch, TimeUnit}

/**
 * What the executors of one application have told its driver about loading the engine. Each reports
 * before it is given a task.
 *
 * @param areStarting
 *   whether executors come unasked, as they do unless dynamic allocation starts from none
 */
private[spark] final class ExecutorReports(areStarting: Boolean) {
  private val first = new CountDownLatch(if (areStarting) 1 else 0)
  @volatile private var reported = Option.empty[String]

  def add(failure: Option[String]): Unit = {
    if (failure.isDefined) reported = failure
    first.countDown()
  }

  /** No query can run before an executor does, so the first loses little by waiting for one. */
  def failure: Option[String] = {
    if (!first.await(ExecutorReports.PatienceSeconds, TimeUnit.SECONDS)) first.countDown()
    reported
  }
}

private[spark] object ExecutorReports {
  private val PatienceSeconds = 20L

  @volatile var current: ExecutorReports = new ExecutorReports(areStarting = false)
}
