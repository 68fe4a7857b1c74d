package org.apache.spark.sql.serac

import org.apache.iceberg.io.WriteResult
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.connector.write._
import org.apache.spark.sql.errors.QueryExecutionErrors
import org.apache.spark.sql.execution.{ColumnarToRowExec, RowToColumnarExec, SparkPlan}
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec
import org.apache.spark.sql.execution.datasources.v2._
import org.apache.spark.sql.execution.metric.SQLMetric

import io.serac.spark.nodes.{ExplainNotesExec, SeracExec}
import io.serac.spark.source.iceberg.IcebergWrite
import io.serac.spark.stage.{NodeMetrics, StageBuilder}

/**
 * Makes one of Spark's write nodes write its files in the engine, at the top of the query's last
 * pipeline. The node keeps its class, by which Spark's streams and lineage tools find it, and with
 * it Spark's own code for driver metrics and for refreshing caches.
 */
trait NativeWrite extends V2TableWriteExec {
  protected def target: IcebergWrite

  /** Iceberg's own metrics count the rows, files and bytes. */
  override lazy val metrics: Map[String, SQLMetric] =
    customMetrics ++
      (NodeMetrics.createForSpilling(sparkContext) - NodeMetrics.Rows - NodeMetrics.Bytes)

  override protected def otherCopyArgs: Seq[AnyRef] = Seq(target)

  // Were it equal to the node that it replaces, a parent would keep that one.
  override def canEqual(other: Any): Boolean = equals(other)
  override def equals(other: Any): Boolean = eq(other.asInstanceOf[AnyRef])
  override def hashCode(): Int = System.identityHashCode(this)

  override protected def writeWithV2(batch: BatchWrite): Seq[InternalRow] = {
    val stage = new StageBuilder(session)
    val rows = SeracExec.pipeline(stage, lastStage(query))
    val tasks = target.tasks(stage, rows, batch, stage.newSlot(metrics))
    val messages = new Array[WriterCommitMessage](tasks.getNumPartitions)
    var written = 0L
    try {
      NativeWrite.run(tasks) { (index, files) =>
        messages(index) = target.commitMessage(files)
        written += files.dataFiles.map(_.recordCount).sum
        batch.onDataWriterCommit(messages(index))
      }
      Version.commit(batch, messages, query)
    } catch {
      case cause: Throwable => throw aborted(batch, messages, cause)
    }
    commitProgress = Some(StreamWriterCommitProgress(written))
    Nil
  }

  /** Runs the stages before the last, and returns that as the engine takes it. */
  private def lastStage(plan: SparkPlan): SparkPlan = plan match {
    case adaptive: AdaptiveSparkPlanExec => lastStage(adaptive.finalPhysicalPlan)
    case notes: ExplainNotesExec => lastStage(notes.child)
    case RowToColumnarExec(rows) => rows
    case _ if plan.isInstanceOf[SeracExec] || plan.supportsRowBased => plan
    case _ => ColumnarToRowExec(plan)
  }

  /** Iceberg decides whether the files may go. Returns the error that the user is to see. */
  private def aborted(
      batch: BatchWrite,
      messages: Array[WriterCommitMessage],
      cause: Throwable): Throwable =
    try {
      batch.abort(messages)
      cause
    } catch {
      case second: Throwable =>
        cause.addSuppressed(second)
        QueryExecutionErrors.writingJobFailedError(cause)
    }
}

private object NativeWrite {

  /** Hands over each task's files as it ends, once however often it was tried. */
  def run(tasks: RDD[WriteResult])(finished: (Int, WriteResult) => Unit): Unit =
    tasks.context.runJob(tasks, (results: Iterator[WriteResult]) => results.next(), finished)
}
