package org.apache.spark.sql.serac

import java.util.UUID
import java.util.concurrent.atomic.AtomicLong

import org.apache.spark.{SparkConf, SparkContext, SparkEnv, TaskContext}
import org.apache.spark.internal.config
import org.apache.spark.memory.{MemoryConsumer, MemoryMode, TaskMemoryManager}
import org.apache.spark.storage.TempLocalBlockId

/** Native bytes, booked with Spark's memory manager: off-heap if that is on, else as heap. */
trait Budget {

  /** Returns how many of the bytes were granted. */
  def reserve(bytes: Long): Long

  def release(bytes: Long): Unit
}

object Budget {
  def ofTask(task: TaskContext): TaskBudget = new TaskBudget(task.taskMemoryManager())

  def ofExecutor(): Budget = new ExecutorBudget(SparkEnv.get)

  /** The task's, or the process's for a task that the driver runs by itself. */
  def of(task: TaskContext): Budget =
    if (task.taskMemoryManager() == null) ofExecutor() else ofTask(task)

  /** Whether this process books its budgets as heap. */
  def isHeap: Boolean = SparkEnv.get.memoryManager.tungstenMemoryMode == MemoryMode.ON_HEAP

  /** How much this process's budgets can hold together. */
  def ofProcess: Long = poolBytes(SparkEnv.get.conf, Runtime.getRuntime.maxMemory)

  /** What nothing has booked, so that taking it evicts no cached block. */
  def freeBytes: Long = {
    val manager = SparkEnv.get.memoryManager
    if (isHeap) manager.maxOnHeapStorageMemory - manager.onHeapStorageMemoryUsed
    else manager.maxOffHeapStorageMemory - manager.offHeapStorageMemoryUsed
  }

  /** How much the budgets of one executor can hold together, as seen from the driver. */
  def executorBytes(spark: SparkContext): Long = poolBytes(
    spark.conf,
    if (spark.isLocal) Runtime.getRuntime.maxMemory else spark.executorMemory.toLong << 20)

  private[serac] def poolBytes(conf: SparkConf, heapBytes: Long): Long =
    if (conf.get(config.MEMORY_OFFHEAP_ENABLED)) conf.get(config.MEMORY_OFFHEAP_SIZE)
    else {
      val reservedBySpark = 300L << 20
      ((heapBytes - reservedBySpark) * conf.get(config.MEMORY_FRACTION)).toLong
    }
}

/** A share of a task's execution memory, which the task's other consumers can ask to have back. */
final class TaskBudget private[serac] (manager: TaskMemoryManager)
    extends MemoryConsumer(manager, manager.getTungstenMemoryMode)
    with Budget {
  @volatile private var remedies = Seq.empty[Long => Unit]
  @volatile private var isReserving = false

  /** Sets the ways to release some bytes, cheapest first. Any thread may call them. */
  def whenAsked(ways: (Long => Unit)*): Unit = remedies = ways

  override def reserve(bytes: Long): Long = {
    isReserving = true
    try acquireMemory(bytes)
    finally isReserving = false
  }

  override def release(bytes: Long): Unit = freeMemory(bytes)

  /** Nothing is given in mid-reservation: the engine spills by itself once it has been refused. */
  override def spill(size: Long, trigger: MemoryConsumer): Long = {
    val before = getUsed
    def freed = math.max(before - getUsed, 0L)
    if (!isReserving && !isDwarfedBy(trigger)) {
      remedies.foreach(remedy => if (freed < size) remedy(size - freed))
    }
    freed
  }

  /** Spark asks others first, so a small pipeline would spill for each step of a large one. */
  private def isDwarfedBy(trigger: MemoryConsumer): Boolean =
    trigger.isInstanceOf[TaskBudget] && trigger.getUsed / 4 > getUsed
}

/**
 * Storage memory, where Spark keeps its own broadcasts, for what outlives a task. Spark cannot
 * evict it, so all such budgets together leave half of the memory to tasks.
 */
private final class ExecutorBudget(env: SparkEnv) extends Budget {
  import ExecutorBudget.heldBytes

  private val manager = env.memoryManager
  private val owner = TempLocalBlockId(UUID.randomUUID())
  private val limit = Budget.ofProcess / 2

  override def reserve(bytes: Long): Long = heldBytes.synchronized {
    val allowed = math.min(bytes, limit - heldBytes.get)
    val isGranted =
      allowed > 0 && manager.acquireStorageMemory(owner, allowed, manager.tungstenMemoryMode)
    val granted = if (isGranted) allowed else 0L
    heldBytes.addAndGet(granted)
    granted
  }

  override def release(bytes: Long): Unit = {
    manager.releaseStorageMemory(bytes, manager.tungstenMemoryMode)
    heldBytes.addAndGet(-bytes): Unit
  }
}

private object ExecutorBudget {
  private val heldBytes = new AtomicLong
}
