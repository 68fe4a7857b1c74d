package io.serac.spark.planner.convert

import org.apache.hadoop.mapreduce.Job
import org.apache.spark.sql.catalyst.expressions.{Ascending, AttributeSet, SortOrder}
import org.apache.spark.sql.catalyst.types.DataTypeUtils
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap
import org.apache.spark.sql.execution.{SortExec, SparkPlan}
import org.apache.spark.sql.execution.datasources.{V1WritesUtils, WriteFilesExec}
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat
import org.apache.spark.sql.serac.SeracWriteFilesExec

import io.serac.proto
import io.serac.spark.Settings
import io.serac.spark.expressions.Unsupported
import io.serac.spark.nodes.{DryRun, FileWriteExec}
import io.serac.spark.source.files.ParquetLayout

/** Converts the node that writes the files of Spark's file source. */
private[planner] object FileWrites {

  /** A subclass, such as Delta's, may store columns in its own way. */
  def isParquet(node: WriteFilesExec): Boolean =
    node.fileFormat.getClass == classOf[ParquetFileFormat]

  /** Takes a write of Parquet. */
  def convert(node: WriteFilesExec): SparkPlan = {
    import node.{bucketSpec, child, conf, fileFormat, options, partitionColumns, session}
    if (!Settings.Writes(conf)) throw new Unsupported(s"it is turned off by ${Settings.Writes.key}")
    val columns = child.output.filterNot(AttributeSet(partitionColumns).contains)
    val keys = partitionColumns ++
      V1WritesUtils.getWriterBucketSpec(bucketSpec, columns, options).map(_.bucketIdExpression)

    val schema = DataTypeUtils.fromAttributes(columns)
    val job = Job.getInstance(session.sessionState.newHadoopConfWithOptions(options))
    fileFormat.prepareWrite(session, job, CaseInsensitiveMap(options), schema)
    val layout = new ParquetLayout(job.getConfiguration, conf).of(schema)
    DryRun.of(FileWriteExec(
      proto.FileWrite.newBuilder().setLayout(layout).build(),
      Operators.bind(columns, child.output),
      Operators.bind(keys, child.output),
      child))

    // Spark plans no sort where it may keep a file open for each key.
    val isUnsorted = conf.maxConcurrentOutputFileWriters > 0 && keys.nonEmpty &&
      bucketSpec.forall(_.sortColumnNames.isEmpty)
    def sorted = Operators.sorted(SortExec(keys.map(SortOrder(_, Ascending)), false, child), None)
    val input = if (isUnsorted) sorted else child
    new SeracWriteFilesExec(
      input,
      fileFormat,
      partitionColumns,
      bucketSpec,
      options,
      node.staticPartitions)
  }
}
