package io.serac.spark.source.files

import java.io.DataOutput

import scala.jdk.CollectionConverters._

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.{FileStatus, Path}
import org.apache.hadoop.io.{Text, WritableUtils}
import org.apache.hadoop.mapreduce.Job
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.{FileSourceOptions, InternalRow}
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.datasources._
import org.apache.spark.sql.sources.{DataSourceRegister, Filter}
import org.apache.spark.sql.types.StructType

/**
 * Has Spark's own node list, prune, split and bucket its files, and notes what it would have given
 * its reader. The node's subqueries must have run.
 */
private final class StockPlan(node: FileSourceScanExec) {
  private val relation = node.relation
  private val format = new StockPlan.Observer(relation)
  private val planned =
    node.copy(relation = relation.copy(fileFormat = format)(relation.sparkSession))
  private val rdd = planned.inputRDD.asInstanceOf[FileScanRDD]

  val tasks: Seq[FilePartition] = rdd.filePartitions
  val hadoop: Configuration = new StockPlan.LeanConfiguration(format.hadoop)
  val options: FileSourceOptions = new FileSourceOptions(CaseInsensitiveMap(relation.options))

  def filters: Seq[Filter] = format.filters
  def hosts(task: FilePartition): Seq[String] = rdd.preferredLocations(task)
  def metric(name: String): Option[Long] = planned.metrics.get(name).map(_.value)

  /** Spark's reader, of rows: the wanted columns, the partition's values and the metadata. */
  def reader(wanted: StructType, pushed: Seq[Filter]): FileScanRDD = {
    import relation.{dataSchema, fileFormat, partitionSchema, sparkSession}
    new FileScanRDD(
      sparkSession,
      fileFormat.buildReaderWithPartitionValues(
        sparkSession,
        dataSchema,
        partitionSchema,
        wanted,
        pushed,
        relation.options + (FileFormat.OPTION_RETURNING_BATCH -> "false"),
        new StockPlan.LeanConfiguration(hadoop)
      ),
      Nil,
      StructType(wanted ++ partitionSchema),
      rdd.metadataColumns,
      fileFormat.fileConstantMetadataExtractors,
      options
    )
  }
}

private object StockPlan {

  /** Splits as the relation's format does, and reads nothing. */
  private final class Observer(relation: HadoopFsRelation)
      extends FileFormat
      with DataSourceRegister {
    var filters: Seq[Filter] = Nil
    var hadoop: Configuration = _

    override def shortName(): String = relation.toString

    override def isSplitable(
        session: SparkSession,
        options: Map[String, String],
        path: Path): Boolean = relation.fileFormat.isSplitable(session, options, path)

    override def buildReaderWithPartitionValues(
        session: SparkSession,
        dataSchema: StructType,
        partitionSchema: StructType,
        requiredSchema: StructType,
        filters: Seq[Filter],
        options: Map[String, String],
        hadoop: Configuration): PartitionedFile => Iterator[InternalRow] = {
      this.filters = filters
      this.hadoop = hadoop
      _ => throw new IllegalStateException("this plan is never run")
    }

    override def inferSchema(
        session: SparkSession,
        options: Map[String, String],
        files: Seq[FileStatus]): Option[StructType] =
      relation.fileFormat.inferSchema(session, options, files)

    override def prepareWrite(
        session: SparkSession,
        job: Job,
        options: Map[String, String],
        schema: StructType): OutputWriterFactory =
      relation.fileFormat.prepareWrite(session, job, options, schema)
  }

  /** Is written without where each setting came from, which Hadoop compresses one by one. */
  private final class LeanConfiguration(settings: Configuration) extends Configuration(settings) {
    override def write(out: DataOutput): Unit = {
      val entries = iterator.asScala.toSeq
      WritableUtils.writeVInt(out, entries.size)
      entries.foreach { entry =>
        Text.writeString(out, entry.getKey)
        Text.writeString(out, entry.getValue)
        WritableUtils.writeCompressedStringArray(out, null)
      }
    }
  }
}
