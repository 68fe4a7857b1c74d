package io.serac.spark.stage

import java.time.Duration
import java.util.concurrent.{ScheduledThreadPoolExecutor, TimeUnit}

import io.serac.core.{HeapBallast, ObjectCache}

/** What the tasks of one process share: parsed plans, join tables, key filters and deletes. */
object ExecutorState {

  /** Long enough to bridge the gaps between one stage's tasks, locality waits included. */
  private val Linger = Duration.ofSeconds(5)

  val objects: ObjectCache = new ObjectCache

  private val timer = new ScheduledThreadPoolExecutor(
    1,
    (work: Runnable) => {
      val thread = new Thread(work, "serac-timer")
      thread.setDaemon(true)
      thread
    }
  )
  timer.setRemoveOnCancelPolicy(true)
  every(Duration.ofSeconds(1))(objects.freeIdle(Linger))
  every(Duration.ofMillis(100))(Surplus.all.foreach(_.review()))

  lazy val ballast: HeapBallast = {
    val created = new HeapBallast
    every(Duration.ofMillis(100))(created.maintain())
    created
  }

  /** Frees all that no task is using. */
  def freeIdle(): Unit = {
    objects.freeIdle(Duration.ZERO)
    Surplus.all.foreach(_.free())
  }

  /** Repeats a short action until the result is closed. */
  def every(period: Duration)(action: => Unit): AutoCloseable = {
    val millis = period.toMillis
    val repeated = timer.scheduleWithFixedDelay(() => action, millis, millis, TimeUnit.MILLISECONDS)
    () => repeated.cancel(false): Unit
  }
}
