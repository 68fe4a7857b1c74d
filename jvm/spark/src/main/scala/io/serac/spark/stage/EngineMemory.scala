package io.serac.spark.stage

import scala.collection.compat._

import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.serac.{Budget, TaskBudget}

import io.serac.core.NativeTask
import io.serac.spark.Settings
import io.serac.spark.expressions.HostEvaluator

/** Finds memory for one run of the engine, whose budget also pays for what `files` fetch ahead. */
private final class EngineMemory(budget: Budget, files: TaskFiles, evaluator: HostEvaluator) {
  import EngineMemory._

  private val cacheBytes = Settings.CacheBytes(SQLConf.get)
  private val usesBallast = Settings.Ballast(SQLConf.get)
  private val ballast = Option.when(Budget.isHeap && usesBallast)(ExecutorState.ballast)
  private var isGivingBack = false
  private var heldBytes = 0L
  private var wasShort = false

  /** While it gives back, the engine overcommits, or it would take the same bytes. */
  def reserve(bytes: Long): Long = {
    val granted = if (isGivingBack) 0L else book(bytes)
    if (granted == 0 || ballast.forall(_.add(granted))) {
      heldBytes += granted
      if (heldBytes >= LargeTaskBytes && !wasShort) keepFreedPages()
      granted
    } else {
      budget.release(granted)
      runShort()
      0L
    }
  }

  private def book(bytes: Long): Long = {
    val granted = budget.reserve(bytes)
    if (granted == bytes) granted
    else {
      runShort()
      files.stopFetching()
      granted + budget.reserve(bytes - granted)
    }
  }

  private def keepFreedPages(): Unit = {
    val most = Budget.ofProcess / 6
    Surplus.pages.grow(most, most, ballast)
  }

  def growCache(bytes: Long): Unit = if (!wasShort) {
    val most = cacheBytes.getOrElse(Budget.ofProcess / 4)
    Surplus.cache.grow(math.max(bytes, CacheStepBytes), most, ballast)
  }

  private def runShort(): Unit = {
    wasShort = true
    ExecutorState.freeIdle()
  }

  def release(bytes: Long): Unit = {
    heldBytes -= bytes
    ballast.foreach(_.remove(bytes))
    budget.release(bytes)
  }

  /**
   * Stock keeps what cannot spill on its heap, unbooked. So a task may take that room, whichever
   * kind of memory its budget is. A shared object has other ways out.
   */
  def borrow(bytes: Long): Boolean =
    usesBallast && budget.isInstanceOf[TaskBudget] && ExecutorState.ballast.insist(bytes)

  def repay(bytes: Long): Unit = ExecutorState.ballast.remove(bytes)

  /** Has the task give memory back when Spark asks, unless it is running on another thread. */
  def lend(task: NativeTask): Unit = budget match {
    case shared: TaskBudget =>
      shared.whenAsked(
        _ => task.unlessBusy(() => files.stopFetching()),
        bytes => task.unlessBusy(() => giveBack(task, bytes)))
    case _ =>
  }

  private def giveBack(task: NativeTask, bytes: Long): Unit = {
    isGivingBack = true
    try Failures.translating(evaluator, None)(task.giveBack(bytes))
    finally isGivingBack = false
  }
}

private object EngineMemory {

  /** A task that holds less gains too little from freed pages. */
  private val LargeTaskBytes = 16L << 20

  private val CacheStepBytes = 8L << 20
}
