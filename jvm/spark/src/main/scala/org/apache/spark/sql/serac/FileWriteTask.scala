package org.apache.spark.sql.serac

import scala.util.control.NonFatal

import org.apache.spark.TaskContext
import org.apache.spark.internal.io.FileCommitProtocol
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, AttributeReference}
import org.apache.spark.sql.catalyst.types.DataTypeUtils
import org.apache.spark.sql.connector.write.WriterCommitMessage
import org.apache.spark.sql.execution.datasources._
import org.apache.spark.sql.types.IntegerType

import io.serac.spark.source.files.NewFiles
import io.serac.spark.stage.{Destination, Rows, TaskRun}

/**
 * Runs one attempt at one task of a write, in Spark's own code for that. Spark is given one row for
 * each file, with its partition and bucket, and told that a file has room for one row. So it names,
 * counts, commits and aborts the files, and the engine fills each while the next row is awaited.
 */
private final class FileWriteTask(
    job: WriteJobDescription,
    committer: FileCommitProtocol,
    trackerId: String,
    rowGroupBytes: Long
) extends ((Destination => TaskRun) => WriterCommitMessage)
    with Serializable {

  private val bucket = job.bucketSpec.map(_ => AttributeReference("bucket", IntegerType)())
  private val keys: Seq[Attribute] = job.partitionColumns ++ bucket

  override def apply(start: Destination => TaskRun): WriterCommitMessage = run { files =>
    val types = keys.map(_.dataType).toArray
    val rows = Rows.ofBatches(start(Destination(files, Map.empty)).batches(types), types)
    new Iterator[InternalRow] {
      override def hasNext: Boolean =
        try rows.hasNext
        catch { case NonFatal(failure) if files.defers(failure) => false }

      override def next(): InternalRow = rows.next()
    }
  }

  def withoutRows(): WriterCommitMessage = run(_ => Iterator.empty)

  private def run(rows: NewFiles => Iterator[InternalRow]): WriterCommitMessage = {
    val schema = DataTypeUtils.fromAttributes(job.dataColumns)
    val files = new NewFiles(job.outputWriterFactory, schema, rowGroupBytes)
    val byFile = new WriteJobDescription(
      job.uuid,
      job.serializableHadoopConf,
      files,
      keys,
      bucket.toSeq,
      job.partitionColumns,
      job.bucketSpec.map(_.copy(bucketIdExpression = bucket.get)),
      job.path,
      job.customPartitionLocations,
      1L,
      job.timeZoneId,
      job.statsTrackers.map(new CountingTracker(_, files))
    )
    val task = TaskContext.get()
    val attempt = task.taskAttemptId().toInt & Int.MaxValue
    FileFormatWriter.executeTask(
      byFile,
      trackerId,
      task.stageId(),
      task.partitionId(),
      attempt,
      committer,
      rows(files),
      None)
  }
}

/** Tells a tracker of the rows that each file really has, though not of their values. */
private final class CountingTracker(job: WriteJobStatsTracker, files: NewFiles)
    extends WriteJobStatsTracker {

  override def processStats(stats: Seq[WriteTaskStats], commitTime: Long): Unit =
    job.processStats(stats, commitTime)

  override def newTaskInstance(): WriteTaskStatsTracker = new WriteTaskStatsTracker {
    private val task = job.newTaskInstance()

    override def newPartition(values: InternalRow): Unit = task.newPartition(values)
    override def newFile(path: String): Unit = task.newFile(path)
    override def newRow(path: String, row: InternalRow): Unit = ()
    override def getFinalStats(commitTime: Long): WriteTaskStats = task.getFinalStats(commitTime)

    override def closeFile(path: String): Unit = {
      var left = files.latestRows
      while (left > 0) {
        task.newRow(path, InternalRow.empty)
        left -= 1
      }
      task.closeFile(path)
    }
  }
}
