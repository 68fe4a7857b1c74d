package io.serac.spark.source

import scala.jdk.CollectionConverters._

import org.apache.iceberg.MetadataColumns
import org.apache.iceberg.types.Types.NestedField

import io.serac.iceberg.{FieldMessages, ScanMessages}

/** A column of a scan: a top-level field, or what a path of positions in structs leads to. */
final case class ScanColumn(field: NestedField, path: Seq[Int] = Nil) {
  private[source] def positions: java.util.List[Integer] = path.map(Int.box).asJava

  /** The field whose values the column holds. */
  private[source] def end: NestedField = FieldMessages.descend(field, positions)

  def isStored: Boolean = !MetadataColumns.isMetadataColumn(field.fieldId)
}

object ScanColumn {
  def file: ScanColumn = ScanColumn(MetadataColumns.FILE_PATH)
  def splitStart: ScanColumn = ScanColumn(ScanMessages.SPLIT_START)
  def splitLength: ScanColumn = ScanColumn(ScanMessages.SPLIT_LENGTH)
}
