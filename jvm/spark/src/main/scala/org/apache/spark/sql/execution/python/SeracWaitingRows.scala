package org.apache.spark.sql.execution.python

import java.io.File

import org.apache.spark.{SparkEnv, TaskContext}
import org.apache.spark.sql.catalyst.expressions.UnsafeRow
import org.apache.spark.util.Utils

/** Spark's own queue, which can spill, for chunks of the rows that await Python's results. */
final class SeracWaitingRows(task: TaskContext) {
  private val folder = new File(Utils.getLocalDir(SparkEnv.get.conf))
  private val queue = HybridRowQueue(task.taskMemoryManager(), folder, 1)
  task.addTaskCompletionListener[Unit](_ => queue.close())

  /** The queue never looks inside a row, so any multiple of eight bytes will do for one. */
  def add(chunk: Array[Byte]): Unit = {
    val row = new UnsafeRow(1)
    row.pointTo(chunk, chunk.length)
    queue.add(row): Unit
  }

  def remove(): Array[Byte] = queue.remove().getBytes
}
