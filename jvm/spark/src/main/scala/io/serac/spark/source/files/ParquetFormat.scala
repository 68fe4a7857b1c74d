package io.serac.spark.source.files

import scala.collection.compat._

import org.apache.spark.sql.catalyst.expressions.FileSourceGeneratedMetadataStructField
import org.apache.spark.sql.catalyst.util.RebaseDateTime
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.datasources.FileFormat
import org.apache.spark.sql.execution.datasources.parquet.{
  ParquetFileFormat, ParquetOptions, ParquetUtils
}
import org.apache.spark.sql.serac.Version
import org.apache.spark.sql.types._

import io.serac.proto
import io.serac.spark.source.ParquetFiles
import io.serac.spark.source.files.FileColumns.holds

/** Parquet files, and the Delta tables that are nothing more. */
private[spark] object ParquetFormat extends NativeFormat {
  private val Delta = "org.apache.spark.sql.delta.DeltaParquetFileFormat"
  private val DeltaColumns = "__delta_internal_"

  /** Marks the fields of the struct that Spark reads a variant as. */
  private val VariantField = "__VARIANT_METADATA_KEY"

  override def reads(format: FileFormat): Boolean =
    format.getClass == classOf[ParquetFileFormat] || format.getClass.getName == Delta

  override def isColumnar: Boolean = true

  override def whyNot(node: FileSourceScanExec): Option[String] = {
    val stored = StructType(node.requiredSchema.filter(_.name != FileColumns.RowIndex))
    val isReserved = node.relation.dataSchema.exists(_.name.equalsIgnoreCase(FileColumns.RowIndex))
    whyNotDelta(node)
      .orElse(stored.flatMap(whyNotColumn(_)).headOption)
      .orElse(Option.when(isReserved)(s"Spark reserves the column name ${FileColumns.RowIndex}"))
      .orElse(Option.when(node.conf.parquetFieldIdReadEnabled && holds(stored)(mayShareAColumn))(
        "its schema repeats a field id, or gives ids to only some fields"))
  }

  /** Spark refuses a file in which two wanted fields find the same one. */
  private def mayShareAColumn(dataType: DataType): Boolean = dataType match {
    case StructType(fields) =>
      val ids = fields.filter(ParquetUtils.hasFieldId).map(ParquetUtils.getFieldId).distinct
      ids.nonEmpty && ids.length < fields.length
    case _ => false
  }

  private def whyNotDelta(node: FileSourceScanExec): Option[String] = {
    def member(owner: AnyRef, name: String) = owner.getClass.getMethod(name).invoke(owner)
    val format = node.relation.fileFormat
    if (format.getClass.getName != Delta) None
    else if (node.requiredSchema.exists(_.name.startsWith(DeltaColumns))) {
      Some("the Delta table has deletion vectors")
    } else {
      Option.when(member(member(format, "columnMappingMode"), "name") != "none")(
        "the Delta table maps its columns")
    }
  }

  private def whyNotColumn(column: StructField): Option[String] =
    if (holds(column.dataType)(isVariant)) Some(s"column ${column.name} holds a variant")
    else {
      FileSourceGeneratedMetadataStructField.unapply(column)
        .map(_ => s"Spark generates column ${column.name}")
    }

  private def isVariant(dataType: DataType): Boolean = dataType match {
    case StructType(fields) => fields.exists(_.metadata.contains(VariantField))
    case other => other == Version.Variant
  }

  /** People turn pruning off for files whose writer got the statistics wrong. */
  private def trustsMetadata(reading: Reading): Boolean = {
    import reading.{conf, hadoop}
    conf.parquetFilterPushDown && conf.parquetFilterPushDownDate &&
    conf.parquetFilterPushDownTimestamp && conf.parquetFilterPushDownDecimal &&
    conf.parquetFilterPushDownStringPredicate &&
    Seq("stats", "columnindex", "dictionary", "bloom")
      .forall(kind => hadoop.getBoolean(s"parquet.filter.$kind.enabled", true))
  }

  override def describe(reading: Reading, message: proto.Scan.Builder): Unit = {
    import reading.conf
    val options = new ParquetOptions(reading.node.relation.options, conf)
    val spark = proto.SparkParquet.newBuilder()
      .setCorrectedDates(options.datetimeRebaseModeInRead.toString == "CORRECTED")
      .setCorrectedInt96(options.int96RebaseModeInRead.toString == "CORRECTED")
      .setFirstCommonDay(RebaseDateTime.lastSwitchJulianDay)
      .setFirstCommonInstant(RebaseDateTime.lastSwitchJulianTs)
      .setReadsInt96(conf.isParquetINT96AsTimestamp)
      .setShiftsInt96(conf.isParquetINT96TimestampConversion)
      .setNanosAsLong(conf.legacyParquetNanosAsLong)
      .setWidens(Version.widensParquetTypes)
    val files = ParquetFiles.message(conf).setSpark(spark)
    if (!trustsMetadata(reading)) {
      files.setIgnoresStatistics(true).setPrunePages(false).setPruneByBloomFilter(false)
        .setPruneByDictionary(false)
    }
    // A rehearsal must meet every page that Spark's reader would.
    if (message.getFiles.getRehearses) files.setLateDecoding(false)
    message.setParquet(files): Unit
  }
}
