package io.serac.spark.history

import java.nio.ByteBuffer

import scala.collection.compat._
import scala.jdk.CollectionConverters._
import scala.util.Using

import org.apache.iceberg.{
  DataFile, FileFormat, IcebergBuild, MetricsConfig, PartitionSpec, Schema, Table
}
import org.apache.iceberg.encryption.EncryptedFiles
import org.apache.iceberg.formats.FormatModelRegistry
import org.apache.iceberg.inmemory.InMemoryOutputFile
import org.apache.iceberg.spark.SparkSchemaUtil
import org.apache.iceberg.types.{Comparators, Conversions}
import org.apache.iceberg.types.Type.TypeID
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.types.StructType

import io.serac.spark.support.OlderHost

/** What manifests say of some files' rows, however those are divided among the files. */
private object FileMetrics {

  /** By what is measured and the column's name. Columns that the schema lacks are left out. */
  def of(schema: Schema, files: Seq[DataFile]): Map[String, Any] = {
    def byField[T](metric: DataFile => java.util.Map[Integer, T]) =
      files.flatMap(file => Option(metric(file)).toSeq.flatMap(_.asScala))
        .groupMap(_._1.toInt)(_._2).filter { case (id, _) => isMeasured(schema, id) }
    def counts(kind: String, metric: DataFile => java.util.Map[Integer, java.lang.Long]) =
      byField(metric).collect {
        case (id, all) if !isMiscounted(schema, id) =>
          s"$kind of ${schema.findColumnName(id)}" -> all.map(_.toLong).sum
      }
    def bounds(kind: String, metric: DataFile => java.util.Map[Integer, ByteBuffer]) =
      byField(metric).map { case (id, all) =>
        val fieldType = schema.findType(id).asPrimitiveType
        val order = Ordering.comparatorToOrdering(Comparators.forType[AnyRef](fieldType))
        val values = all.map(Conversions.fromByteBuffer[AnyRef](fieldType, _))
        val extreme = if (kind == "least") values.min(order) else values.max(order)
        s"$kind of ${schema.findColumnName(id)}" -> extreme.toString
      }
    Map[String, Any]("rows" -> files.map(_.recordCount).sum) ++
      counts("values", _.valueCounts) ++ counts("nulls", _.nullValueCounts) ++
      counts("NaNs", _.nanValueCounts) ++
      bounds("least", _.lowerBounds) ++ bounds("greatest", _.upperBounds)
  }

  /** Only Iceberg 1.8 counts the values inside lists and maps. */
  private def isMeasured(schema: Schema, id: Int) =
    if (OlderHost.hasOldestIceberg) schema.accessorForField(id) != null
    else schema.findField(id) != null

  /** Iceberg 1.11 does not count a float whose struct is null. */
  private def isMiscounted(schema: Schema, id: Int) =
    IcebergBuild.version.startsWith("1.11.") && schema.asStruct.field(id) == null &&
      Set(TypeID.FLOAT, TypeID.DOUBLE)(schema.findType(id).typeId)

  /** The entry that stock's writer makes for the same rows. */
  def byStock(table: Table, file: DataFile): DataFile = {
    val output = EncryptedFiles.plainAsEncryptedOutput(new InMemoryOutputFile)
    val writer = FormatModelRegistry
      .dataWriteBuilder[InternalRow, StructType](FileFormat.PARQUET, classOf[InternalRow], output)
      .schema(table.schema)
      .engineSchema(SparkSchemaUtil.convert(table.schema))
      .spec(PartitionSpec.unpartitioned)
      .metricsConfig(MetricsConfig.forTable(table))
      .build()
    val input = table.io.newInputFile(file.location)
    val rows = FormatModelRegistry
      .readBuilder[InternalRow, StructType](FileFormat.PARQUET, classOf[InternalRow], input)
      .project(table.schema)
      .build()
    Using.resources(writer, rows)((_, _) => rows.forEach(row => writer.write(row)))
    writer.toDataFile
  }
}
