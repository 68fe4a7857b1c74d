package io.serac.spark.source.iceberg

import scala.jdk.CollectionConverters._

import org.apache.iceberg.{IcebergBuild, Schema, Table}
import org.apache.iceberg.types.TypeUtil

/**
 * Older releases of Iceberg judge whether a struct is null by the fields that they read of it, and
 * go wrong where those come from the partition or from no file. Such scans stay on stock.
 */
private object NullStructs {
  private val Affected = """1\.(8|9|10|11)\b.*"""

  def whyNot(table: Table, projection: Schema): Option[String] =
    if (!IcebergBuild.version.matches(Affected)) None
    else {
      val constants = table.specs.values.asScala.flatMap(_.identitySourceIds.asScala).toSet
      val structs = TypeUtil.indexById(projection.asStruct).values.asScala
        .filter(field => field.`type`.isStructType && table.schema.findField(field.fieldId) != null)
      structs.find { struct =>
        val ids = struct.`type`.asStructType.fields.asScala.map(_.fieldId)
        ids.exists(constants(_)) || table.schemas.values.asScala.exists { schema =>
          schema.findField(struct.fieldId) != null && ids.forall(schema.findField(_) == null)
        }
      }.map(struct => s"Iceberg ${IcebergBuild.version} finds other nulls in ${struct.name}")
    }
}
