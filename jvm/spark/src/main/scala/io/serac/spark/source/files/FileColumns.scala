package io.serac.spark.source.files

import java.util.Locale

import scala.collection.compat._
import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.util.ResolveDefaultColumns
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.datasources.{FileFormat, PartitionedFile}
import org.apache.spark.sql.execution.datasources.parquet.{ParquetFileFormat, ParquetUtils}
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

import io.serac.proto
import io.serac.spark.expressions.Types
import io.serac.spark.source.ScanColumn

/**
 * Describes a scan's columns to the engine. Spark's node returns those that the files store, then
 * the row index, the partition's values and the file's metadata.
 */
private final class FileColumns(node: FileSourceScanExec, format: NativeFormat) {
  import FileColumns._

  private val stored = node.requiredSchema
  private val output = node.output.toIndexedSeq
  private val firstMetadata = stored.size + node.relation.partitionSchema.size
  private val defaults = ResolveDefaultColumns.existenceDefaultValues(stored)
  private val extractors = node.relation.fileFormat.fileConstantMetadataExtractors
  private val readsIds = format.isColumnar && node.conf.parquetFieldIdReadEnabled
  private val isCaseSensitive = node.conf.caseSensitiveAnalysis

  val rowIndex: Option[Int] =
    Some(stored.indexWhere(_.name == RowIndex)).filter(_ >= 0 && format.isColumnar)

  def hasFields(column: Int): Boolean =
    format.isColumnar && column < stored.size && defaults(column) == null

  def message(column: ScanColumn, dataType: DataType): proto.Field = (column match {
    case ScanColumn.Field(i, path) if i < stored.size =>
      val field = unwrapped(stored(i), path, dataType)
      Option(defaults(i)).map(Types.encode(_, dataType)).fold(field)(field.setInitialDefault)
    case ScanColumn.Field(i, _) => unnamed(output(i).name, dataType)
    case other => unnamed(other.toString, dataType)
  }).build()

  /** The values of the columns that no file stores. */
  def constants(
      columns: Seq[(ScanColumn, DataType)]): PartitionedFile => Seq[proto.FileTask.Constant] = {
    val known = columns.zipWithIndex.flatMap { case ((column, dataType), place) =>
      valueOf(column, dataType).map((place, dataType, _))
    }
    file =>
      known.map { case (place, dataType, value) =>
        val constant = proto.FileTask.Constant.newBuilder().setColumn(place)
        Option(value(file)).map(Types.encode(_, dataType)).fold(constant)(constant.setValue).build()
      }
  }

  private def valueOf(column: ScanColumn, dataType: DataType): Option[PartitionedFile => Any] =
    column match {
      case ScanColumn.Field(i, _) if i < stored.size => Option.when(rowIndex.contains(i))(_ => null)
      case ScanColumn.Field(i, _) if i < firstMetadata =>
        Some(_.partitionValues.get(i - stored.size, dataType))
      case ScanColumn.Field(i, _) =>
        Some(FileFormat.getFileConstantMetadataColumnValue(output(i).name, _, extractors).value)
      case ScanColumn.File => Some(file => UTF8String.fromString(file.urlEncodedPath))
      case ScanColumn.SplitStart => Some(_.start)
      case ScanColumn.SplitLength => Some(_.length)
    }

  private def unwrapped(field: StructField, path: Seq[Int], end: DataType): proto.Field.Builder =
    if (path.isEmpty) named(unnamed(field.name, end), field)
    else {
      val child = unwrapped(field.dataType.asInstanceOf[StructType](path.head), path.tail, end)
      named(bare(field.name, end), field).setUnwrap(true).addChildren(child)
    }

  private def bare(name: String, dataType: DataType): proto.Field.Builder =
    proto.Field.newBuilder().setFieldId(0).setName(name).setType(Types.toProto(dataType))

  private def unnamed(name: String, dataType: DataType): proto.Field.Builder = {
    val children = dataType match {
      case StructType(fields) => fields.toSeq.map(f => named(unnamed(f.name, f.dataType), f))
      case ArrayType(element, _) => Seq(unnamed("element", element))
      case MapType(key, value, _) => Seq(unnamed("key", key), unnamed("value", value))
      case _ => Nil
    }
    bare(name, dataType).addAllChildren(children.map(_.build()).asJava)
  }

  /** Says how to find a field, as files/spark_fields.h reads it. */
  private def named(message: proto.Field.Builder, field: StructField): proto.Field.Builder = {
    message.setRequired(!field.nullable)
    if (readsIds && ParquetUtils.hasFieldId(field)) {
      message.setFieldId(ParquetUtils.getFieldId(field))
    } else if (isCaseSensitive) message.addMappedNames(field.name)
    else {
      val lower = field.name.toLowerCase(Locale.ROOT)
      val upper = lower.codePoints.map(upperCase(_)).toArray
      message.addMappedNames(lower).addMappedNames(new String(upper, 0, upper.length))
    }
  }
}

private object FileColumns {

  /** The column in which Spark's Parquet reader returns each row's position in its file. */
  val RowIndex: String = ParquetFileFormat.ROW_INDEX_TEMPORARY_COLUMN_NAME

  private def upperCase(letter: Int): Int = {
    val upper = Character.toUpperCase(letter)
    if (Character.toLowerCase(upper) == letter) upper else letter
  }

  /** Whether a type, or one within it, is wanted. */
  def holds(dataType: DataType)(wanted: DataType => Boolean): Boolean =
    wanted(dataType) ||
      (dataType match {
        case StructType(fields) => fields.exists(field => holds(field.dataType)(wanted))
        case ArrayType(element, _) => holds(element)(wanted)
        case MapType(key, value, _) => holds(key)(wanted) || holds(value)(wanted)
        case _ => false
      })

  /** The engine's names end at a zero byte. */
  def hasZeroInName(schema: StructType): Boolean = holds(schema) {
    case StructType(fields) => fields.exists(_.name.indexOf(0) >= 0)
    case _ => false
  }
}
