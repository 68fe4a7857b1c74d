package io.serac.spark.write

import java.util.UUID

import scala.jdk.CollectionConverters._

import org.apache.iceberg.spark.Spark3Util
import org.apache.iceberg.types.Types
import org.junit.jupiter.api.Assertions.{assertEquals, assertTrue}
import org.junit.jupiter.api.Test

import io.serac.spark.support.{TestSession, Writes}

/** No reader skips a row by the bounds that Serac writes, in manifests or in footers. */
class BoundsTest {
  private val spark = TestSession.fresh()

  /** Each condition must find in the table what it finds in the view `source`. */
  private def assertFound(conditions: Seq[String]): Unit =
    for (engine <- Seq(TestSession.Stock, TestSession.Lenient)) {
      def counts(table: String) = TestSession.withSettings(spark, engine) {
        conditions.map(condition => condition -> spark.table(table).where(condition).count())
      }
      val expected = counts("source")
      assertTrue(expected.forall(_._2 > 0), expected.toString)
      assertEquals(expected, counts("t"))
    }

  @Test
  def uuidsOnBothSidesOfEachSignBit(): Unit = {
    TestSession.setUp(
      spark,
      """CREATE TABLE t (id BIGINT) USING iceberg
        TBLPROPERTIES ('write.parquet.row-group-size-bytes' = '2000')""")
    val uuid = Types.UUIDType.get
    val table = Spark3Util.loadIcebergTable(spark, "ice.db.t")
    table.updateSchema
      .addColumn("u", uuid)
      .addColumn("s", Types.StructType.of(Types.NestedField.optional(9, "u", uuid)))
      .commit()
    val keys = for (high <- Seq(1L, Long.MaxValue, Long.MinValue, -1L); low <- 0 until 256)
      yield new UUID(high, low.toLong << 56).toString
    spark.createDataFrame(keys.zipWithIndex).toDF("u", "id")
      .selectExpr("id", "u", "struct(u) s").coalesce(1).createOrReplaceTempView("source")
    // A file of one row group, a file of many with one sign, and one of many with both.
    for (part <- Seq("id BETWEEN 100 AND 150", "id < 100 OR id BETWEEN 151 AND 400", "id > 400")) {
      Writes.natively(spark)(spark.sql(s"INSERT INTO t SELECT * FROM source WHERE $part"))
    }
    table.refresh()
    val groups = table.newScan.planFiles.asScala.map(_.file.splitOffsets.size).toSeq
    assertTrue(groups.min == 1 && groups.max > 2, groups.toString)
    val Seq(first, low, lowNegative, middle, negative, last) =
      Seq(0, 127, 128, 511, 512, 1023).map(index => s"'${keys(index)}'"): @unchecked
    assertFound(
      Seq(first, low, lowNegative, middle, negative, last).map(key => s"u = $key") ++ Seq(
        s"s.u = $lowNegative",
        s"u IN ($low, $last)",
        s"u > $low",
        s"s.u <= $negative",
        s"u BETWEEN $lowNegative AND $last"))
  }

  @Test
  def textThatIsNotValid(): Unit = {
    TestSession.setUp(
      spark,
      "CREATE TABLE t (low STRING, high STRING) USING iceberg",
      """CREATE OR REPLACE TEMPORARY VIEW source AS
        SELECT /*+ COALESCE(1) */ * FROM VALUES (string(X'6180'), string(X'61FF')), ('aé', 'a😀')
        AS source(low, high)"""
    )
    Writes.natively(spark)(spark.sql("INSERT INTO t SELECT * FROM source"))
    assertFound(Seq("low = 'aé'", "high = 'a😀'"))
  }
}
