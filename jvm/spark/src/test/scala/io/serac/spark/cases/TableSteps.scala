package io.serac.spark.cases

import java.util.UUID

import scala.jdk.CollectionConverters._
import scala.util.Using

import org.apache.iceberg.{FileFormat, Table}
import org.apache.iceberg.data.{GenericFileWriterFactory, GenericRecord}
import org.apache.iceberg.encryption.EncryptedFiles
import org.apache.iceberg.expressions.Literal
import org.apache.iceberg.spark.Spark3Util
import org.apache.iceberg.types.Types
import org.apache.spark.sql.{DataFrame, SparkSession}

/** Changes to the table `t` that SQL cannot make. */
object TableSteps {
  def run(spark: SparkSession, step: String): Unit = {
    val table = Spark3Util.loadIcebergTable(spark, "ice.db.t")
    step match {
      case s"equality-delete $query" => deleteEqual(table, spark.sql(query))
      case "remove-delete-files" =>
        spark.sql("SELECT file_path FROM ice.db.t.delete_files").collect()
          .foreach(row => table.io.deleteFile(row.getString(0)))
      case s"add-int-column $name $default" =>
        table.updateSchema.addColumn(
          name,
          Types.IntegerType.get,
          Literal.of(default.toInt)).commit()
      case "add-uuid-and-fixed" =>
        table.updateSchema
          .addColumn("u", Types.UUIDType.get)
          .addColumn("f", Types.FixedType.ofLength(16))
          .commit()
      case _ => throw new IllegalArgumentException(s"unknown step: $step")
    }
    spark.catalog.refreshTable("ice.db.t")
  }

  private def deleteEqual(table: Table, keys: DataFrame): Unit = {
    val schema = table.schema.select(keys.columns.toSeq.asJava)
    val path = table.locationProvider.newDataLocation(s"${UUID.randomUUID}-deletes.parquet")
    val file = EncryptedFiles.plainAsEncryptedOutput(table.io.newOutputFile(path))
    val writer = new GenericFileWriterFactory.Builder(table)
      .deleteFileFormat(FileFormat.PARQUET)
      .equalityDeleteRowSchema(schema)
      .equalityFieldIds(schema.columns.asScala.map(_.fieldId).toArray)
      .build()
      .newEqualityDeleteWriter(file, table.spec, null)
    Using.resource(writer) { _ =>
      val record = GenericRecord.create(schema)
      for (row <- keys.collect()) {
        row.schema.fieldNames.foreach(name => record.setField(name, row.getAs[AnyRef](name)))
        writer.write(record)
      }
    }
    table.newRowDelta.addDeletes(writer.toDeleteFile).commit()
  }
}
