package io.serac.spark.cases

import java.util.UUID

import scala.collection.compat._
import scala.jdk.CollectionConverters._
import scala.util.Using

import org.apache.iceberg.{PartitionSpec, StructLike, Table}
import org.apache.iceberg.data.{EqualityWriters, GenericRecord}
import org.apache.iceberg.encryption.EncryptedFiles
import org.apache.iceberg.expressions.Literal
import org.apache.iceberg.spark.{Spark3Util, SparkSchemaUtil}
import org.apache.iceberg.types.{Types, TypeUtil}
import org.apache.spark.sql.{Row, SparkSession}

/** Changes to tables that SQL cannot make. */
object TableSteps {
  private val Name = "ice.db.t"
  private val EqualityDelete = "(?s)equality-delete (.*)".r
  private val AddColumn = "add-int-column (.*) (.*)".r

  /** Runs a script's step on the table `t`. */
  def run(spark: SparkSession, step: String): Unit = {
    val table = Spark3Util.loadIcebergTable(spark, Name)
    step match {
      case EqualityDelete(query) => deleteEqual(spark, Name, query, None)
      case "remove-delete-files" =>
        spark.sql(s"SELECT file_path FROM $Name.delete_files").collect()
          .foreach(row => table.io.deleteFile(row.getString(0)))
      case AddColumn(name, default) =>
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
    spark.catalog.refreshTable(Name)
  }

  /**
   * Commits a query's rows as an equality delete file, whose keys are all the query's primitive
   * fields. It is global, which needs an unpartitioned spec, or else for the nth partition that has
   * data, counted round and round.
   */
  def deleteEqual(
      spark: SparkSession,
      name: String,
      query: String,
      partition: Option[Int]): Unit = {
    val table = Spark3Util.loadIcebergTable(spark, name)
    val keys = spark.sql(query)
    val schema = SparkSchemaUtil.convert(table.schema, keys.schema)
    val ids = TypeUtil.indexById(schema.asStruct).asScala.values.filter(_.`type`.isPrimitiveType)
    val (spec, values) = partition.flatMap(nthPartition(table, _))
      .getOrElse((table.specs.asScala.values.filter(_.isUnpartitioned).minBy(_.specId), null))
    val path = table.locationProvider.newDataLocation(s"${UUID.randomUUID}-deletes.parquet")
    val writer = EqualityWriters.of(table, schema, ids.map(_.fieldId).toArray)
      .newEqualityDeleteWriter(
        EncryptedFiles.plainAsEncryptedOutput(table.io.newOutputFile(path)),
        spec,
        values)
    Using.resource(writer)(_ =>
      keys.collect().foreach(row => writer.write(record(schema.asStruct, row))))
    table.newRowDelta.addDeletes(writer.toDeleteFile).commit()
    spark.catalog.refreshTable(name)
  }

  private def nthPartition(table: Table, n: Int): Option[(PartitionSpec, StructLike)] = {
    val all = Using.resource(table.newScan.planFiles)(_.asScala.toVector)
      .map(task => (task.spec.specId, task.spec.partitionToPath(task.partition)) -> task)
      .distinctBy(_._1).sortBy(_._1).map(_._2)
    Option.when(all.nonEmpty)(all(n % all.size)).map(task => (task.spec, task.partition))
  }

  private def record(struct: Types.StructType, row: Row): GenericRecord = {
    val result = GenericRecord.create(struct)
    for (field <- struct.fields.asScala) {
      val value = row.getAs[AnyRef](field.name) match {
        case inner: Row => record(field.`type`.asStructType, inner)
        case other => other
      }
      result.setField(field.name, value)
    }
    result
  }
}
