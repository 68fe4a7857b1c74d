package io.serac.spark.source.iceberg

import scala.jdk.CollectionConverters._

import org.apache.iceberg.types.Types.NestedField

import io.serac.iceberg.FieldMessages

/** A top-level field, or what a path of positions in structs leads to. */
final case class IcebergColumn(field: NestedField, path: Seq[Int] = Nil) {
  def positions: java.util.List[Integer] = path.map(Int.box).asJava

  /** The field whose values the column holds. */
  def end: NestedField = FieldMessages.descend(field, positions)
}
