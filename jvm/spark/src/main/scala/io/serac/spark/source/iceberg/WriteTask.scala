package io.serac.spark.source.iceberg

import scala.jdk.CollectionConverters._

import org.apache.iceberg.io.WriteResult
import org.apache.spark.TaskContext
import org.apache.spark.sql.serac.Internals

import io.serac.iceberg.write.{TableOutput, WriteOptions}
import io.serac.spark.stage.{Destination, TaskRun}

/** Runs one attempt at one task of a write. It returns all its files, or removes them. */
private final class WriteTask(
    shared: WriteInternals.Shared,
    options: WriteOptions,
    earlierInput: Int)
    extends ((Destination => TaskRun) => WriteResult)
    with Serializable {

  override def apply(start: Destination => TaskRun): WriteResult = {
    val task = TaskContext.get()
    val table = shared.table.value
    val store = TableOutput.Store
      .of(table, options, task.partitionId(), task.taskAttemptId(), shared.operationId)
    val output = new TableOutput(table, options, store, shared.earlierDeletes.map(_.value).orNull)
    try {
      start(Destination(output, Map(earlierInput -> output.earlierDeletes().asScala))).drain()
      val files = output.finish()
      Internals.killIfInterrupted(task) // Spark would drop the result
      val data = files.dataFiles
      Internals.recordOutput(task, data.map(_.recordCount).sum, data.map(_.fileSizeInBytes).sum)
      files
    } catch {
      case failure: Throwable =>
        output.abort()
        throw failure
    }
  }
}
