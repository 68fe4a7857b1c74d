package org.apache.spark.sql.serac

import java.util.UUID

import org.apache.spark.{SparkContext, SparkEnv, TaskContext}
import org.apache.spark.internal.config
import org.apache.spark.memory.MemoryConsumer
import org.apache.spark.storage.TempLocalBlockId

/** Native bytes, booked with Spark's memory manager: off-heap if that is on, else as heap. */
trait Budget {

  /** Returns how many of the bytes were granted. */
  def reserve(bytes: Long): Long

  def release(bytes: Long): Unit
}

object Budget {

  /** A share of a task's execution memory. The engine cannot spill. */
  def ofTask(task: TaskContext): Budget = {
    val manager = task.taskMemoryManager()
    new MemoryConsumer(manager, manager.getTungstenMemoryMode) with Budget {
      override def reserve(bytes: Long): Long = acquireMemory(bytes)
      override def release(bytes: Long): Unit = freeMemory(bytes)
      override def spill(size: Long, trigger: MemoryConsumer): Long = 0L
    }
  }

  /** Storage memory, where Spark keeps its own broadcasts, for what outlives a task. */
  def ofExecutor(): Budget = new Budget {
    private val manager = SparkEnv.get.memoryManager
    private val owner = TempLocalBlockId(UUID.randomUUID())

    override def reserve(bytes: Long): Long =
      if (manager.acquireStorageMemory(owner, bytes, manager.tungstenMemoryMode)) bytes else 0L

    override def release(bytes: Long): Unit =
      manager.releaseStorageMemory(bytes, manager.tungstenMemoryMode)
  }

  /** How much the budgets of one executor can hold together, as seen from the driver. */
  def executorBytes(spark: SparkContext): Long =
    if (spark.conf.get(config.MEMORY_OFFHEAP_ENABLED)) {
      spark.conf.get(config.MEMORY_OFFHEAP_SIZE)
    } else {
      val heap =
        if (spark.isLocal) Runtime.getRuntime.maxMemory else spark.executorMemory.toLong << 20
      val reservedBySpark = 300L << 20
      ((heap - reservedBySpark) * spark.conf.get(config.MEMORY_FRACTION)).toLong
    }
}
