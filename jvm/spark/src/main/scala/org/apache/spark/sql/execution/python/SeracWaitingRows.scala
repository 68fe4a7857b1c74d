package org.apache.spark.sql.execution.python

import java.io.File

import org.apache.spark.{SparkEnv, TaskContext}
import org.apache.spark.sql.catalyst.expressions.UnsafeRow
import org.apache.spark.util.Utils

/** Spark's own queue, which can spill, of the rows that await Python's results. */
final class SeracWaitingRows(task: TaskContext, fields: Int) {
  private val folder = new File(Utils.getLocalDir(SparkEnv.get.conf))
  private val queue = HybridRowQueue(task.taskMemoryManager(), folder, fields)
  task.addTaskCompletionListener[Unit](_ => queue.close())

  def add(row: UnsafeRow): Unit = queue.add(row): Unit

  def remove(): UnsafeRow = queue.remove()
}
