package org.apache.spark.sql.serac

import java.util.Date

import org.apache.spark.internal.io.SparkHadoopWriterUtils
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.catalog.BucketSpec
import org.apache.spark.sql.catalyst.expressions.{Attribute, BindReferences, Expression}
import org.apache.spark.sql.catalyst.types.DataTypeUtils
import org.apache.spark.sql.connector.write.WriterCommitMessage
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.datasources._
import org.apache.spark.sql.execution.metric.SQLMetric

import io.serac.proto
import io.serac.spark.nodes.{ExplainNotesExec, FileWriteExec, SeracExec}
import io.serac.spark.source.files.ParquetLayout
import io.serac.spark.stage.{NodeMetrics, StageBuilder}

/** Writes Parquet files at the top of the query's last pipeline. Spark finds it by its class. */
final class SeracWriteFilesExec(
    input: SparkPlan,
    format: FileFormat,
    partitions: Seq[Attribute],
    buckets: Option[BucketSpec],
    settings: Map[String, String],
    statics: Map[String, String]
) extends WriteFilesExec(input, format, partitions, buckets, settings, statics) {

  /** The command's own metrics count the rows, files and bytes. */
  override lazy val metrics: Map[String, SQLMetric] =
    NodeMetrics.create(sparkContext) - NodeMetrics.Rows - NodeMetrics.Bytes

  // Were it equal to the node that it replaces, a parent would keep that one.
  override def canEqual(other: Any): Boolean = equals(other)
  override def equals(other: Any): Boolean = eq(other.asInstanceOf[AnyRef])
  override def hashCode(): Int = System.identityHashCode(this)

  /** A tracker of another kind may want to see each row. */
  override def doExecuteWrite(spec: WriteFilesSpec): RDD[WriterCommitMessage] =
    if (spec.description.statsTrackers.forall(_.getClass == classOf[BasicWriteJobStatsTracker])) {
      writeNatively(spec)
    } else super.doExecuteWrite(spec)

  private def writeNatively(spec: WriteFilesSpec): RDD[WriterCommitMessage] = {
    val job = spec.description
    val layout = new ParquetLayout(job.serializableHadoopConf.value, conf)
      .of(DataTypeUtils.fromAttributes(job.dataColumns))
    def bound(values: Seq[Expression]) = BindReferences.bindReferences(values, job.allColumns)
    val writer = FileWriteExec(
      proto.FileWrite.newBuilder().setLayout(layout).setMostRows(job.maxRecordsPerFile.max(0))
        .build(),
      bound(job.dataColumns),
      bound(job.partitionColumns ++ job.bucketSpec.map(_.bucketIdExpression)),
      child match {
        case notes: ExplainNotesExec => notes.child
        case rows => rows
      }
    )
    val stage = new StageBuilder(session)
    val files = SeracExec.pipeline(stage, writer).metered(stage.newSlot(metrics))
    val tracker = SparkHadoopWriterUtils.createJobTrackerID(new Date())
    val task = new FileWriteTask(job, spec.committer, tracker, layout.getRowGroupBytes.toLong)
    if (files.tasks.nonEmpty) stage.files[WriterCommitMessage](files, task)
    else sparkContext.parallelize(Seq(task), 1).map(_.withoutRows()) // which leaves the schema
  }

  override protected def withNewChildInternal(newChild: SparkPlan): WriteFilesExec =
    new SeracWriteFilesExec(newChild, format, partitions, buckets, settings, statics)
}
