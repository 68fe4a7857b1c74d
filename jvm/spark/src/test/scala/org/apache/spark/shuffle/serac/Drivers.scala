package org.apache.spark.shuffle.serac

import org.apache.spark.SparkContext

/** What tests need of a driver's private state. */
object Drivers {
  def deliverEvents(context: SparkContext): Unit = context.listenerBus.waitUntilEmpty()

  def executors(context: SparkContext): Seq[String] = context.getExecutorIds()

  def localFiles(context: SparkContext): Int =
    context.env.blockManager.diskBlockManager.getAllFiles().size

  /** What tasks and shared objects have booked in this process. */
  def bookedBytes(context: SparkContext): Long =
    context.env.memoryManager.executionMemoryUsed + context.env.memoryManager.storageMemoryUsed
}
