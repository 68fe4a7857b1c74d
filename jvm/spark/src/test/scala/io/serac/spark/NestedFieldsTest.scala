package io.serac.spark

import java.nio.file.Path
import java.util.UUID

import scala.jdk.CollectionConverters._
import scala.util.Using

import org.apache.iceberg.{DataFiles, Table}
import org.apache.iceberg.expressions.{Expressions, Literal}
import org.apache.iceberg.spark.Spark3Util
import org.apache.iceberg.types.{Type, Types}
import org.apache.iceberg.types.Types.NestedField
import org.apache.parquet.hadoop.ParquetFileReader
import org.apache.parquet.io.LocalInputFile
import org.apache.spark.sql.Row
import org.apache.spark.unsafe.types.VariantVal
import org.junit.jupiter.api.Assertions._
import org.junit.jupiter.api.Test

import io.serac.iceberg.FieldMessages
import io.serac.spark.support.{Answer, Outcome, TestSession}
import io.serac.spark.support.Checks._

/** Nested fields whose tables SQL alone cannot make. */
class NestedFieldsTest {
  private val spark = TestSession.fresh()

  private def run(statements: String*): Unit = TestSession.setUp(spark, statements: _*)

  private def create(columns: String, properties: String = ""): Unit =
    run(
      s"CREATE TABLE t ($columns) USING iceberg TBLPROPERTIES ('format-version' = '3'$properties)")

  private def table: Table = Spark3Util.loadIcebergTable(spark, "ice.db.t")

  private def change(action: Table => Unit): Unit = {
    action(table)
    spark.catalog.refreshTable("ice.db.t")
  }

  private def dataFile: String =
    spark.sql("SELECT file_path FROM ice.db.t.files").head().getString(0)

  @Test def defaultsAndOtherTypesInsideNestedValues(): Unit = {
    create("id INT, s STRUCT<a: INT>, items ARRAY<STRUCT<a: INT>>")
    run("INSERT INTO t VALUES (1, struct(1), array(struct(2), NULL)), (2, NULL, NULL)")
    change(_.updateSchema
      .addColumn("s", "number", Types.IntegerType.get, Literal.of(7))
      .addColumn("s", "uuid", Types.UUIDType.get, Literal.of(new UUID(-1, 2)))
      .addColumn("s", "nothing", Types.UnknownType.get)
      .addColumn("items", "text", Types.StringType.get, Literal.of("a default text"))
      .addColumn("items", "fixed", Types.FixedType.ofLength(2))
      .addColumn("unknown", Types.UnknownType.get)
      .commit())
    run(s"""INSERT INTO t VALUES
      (3, struct(3, NULL, '${new UUID(3, -4)}', NULL), array(struct(4, 'x', X'00ff')), NULL)""")
    nativeLikeStock(spark, "SELECT * FROM t")
    nativeLikeStock(spark, "SELECT id, s.number, s.uuid, items.text FROM t")
    assertEquals(Seq(Row(1)), nativeLikeStock(spark, "SELECT id FROM t WHERE s.number = 7").rows)
  }

  @Test def aPartitionValueFillsANestedFieldThatTheFileLacks(): Unit = {
    create("id INT, s STRUCT<a: INT>")
    run("INSERT INTO t VALUES (1, struct(1)), (2, struct(NULL))")
    change { table =>
      val files = Using.resource(table.newScan.planFiles)(_.asScala.map(_.file).toVector)
      table.newDelete.deleteFromRowFilter(Expressions.alwaysTrue).commit()
      table.updateSchema.addColumn("s", "part", Types.IntegerType.get).commit()
      table.updateSpec.addField("s.part").commit()
      val append = table.newAppend
      for (file <- files) {
        append.appendFile(DataFiles.builder(table.spec)
          .withPath(file.location)
          .withFileSizeInBytes(file.fileSizeInBytes)
          .withRecordCount(file.recordCount)
          .withPartitionPath("s.part=5")
          .build)
      }
      append.commit()
    }
    assertEquals(5, nativeLikeStock(spark, "SELECT s FROM t").rows.head.getStruct(0).getInt(1))
    nativeLikeStock(spark, "SELECT id, s.part FROM t")
  }

  @Test def shreddedVariantsHaveStocksBytes(): Unit = {
    create("id BIGINT, v VARIANT", ", 'write.parquet.shred-variants' = 'true'")
    run("""INSERT INTO t SELECT id, to_variant_object(named_struct(
      'flag', id = 0, 'tiny', tinyint(id), 'short', smallint(id * 300), 'long', id << 40,
      'float', float(id), 'double', id / 3, 'decimal', id * 1.5,
      'wide', CAST(id AS DECIMAL(38,2)) * 10000000000000000000000, 'day', DATE'1969-01-01',
      'at', timestamp_seconds(id), 'wall', TIMESTAMP_NTZ'2020-01-01', 'bytes', X'00ff',
      'text', repeat('x', int(id * 7)), 'list', array_repeat(id, int(id * 20)),
      'map', map('😀', 1, 'Ａ', 2, concat('rare', id), 3))) FROM range(0, 20, 1, 1)""")
    val file = new LocalInputFile(Path.of(dataFile.stripPrefix("file:")))
    val leaves = Using.resource(ParquetFileReader.open(file))(_.getFileMetaData.getSchema.getPaths)
    assertTrue(leaves.asScala.count(_.last == "typed_value") > 12, "the file is not shredded")
    val query = "SELECT v FROM t ORDER BY id"
    def bytes(answer: Answer) = answer.rows.map(_.getAs[VariantVal](0))
      .map(variant => (variant.getValue.toSeq, variant.getMetadata.toSeq))
    val stock = succeeded("stock", Outcome.of(spark, query, TestSession.Stock))
    val serac = succeeded("Serac", Outcome.of(spark, query, TestSession.Strict))
    native(serac)
    assertEquals(bytes(stock), bytes(serac))
  }

  @Test def unreadableFieldsGiveTheirReason(): Unit = {
    create("id INT")
    def reason(depth: Int, leaf: Type) = {
      val nested = (1 to depth).foldLeft(leaf)((inner, id) => Types.ListType.ofOptional(id, inner))
      FieldMessages.whyNot(
        table,
        java.util.List.of(NestedField.optional(0, "c", nested))).orElse("")
    }
    assertEquals("", reason(32, Types.IntegerType.get))
    assertEquals("column c nests more than 32 deep", reason(33, Types.IntegerType.get))
    assertEquals("column c has the type geometry", reason(1, Types.GeometryType.crs84).take(30))
    assertEquals("column c has the type time", reason(0, Types.TimeType.get))
  }
}
