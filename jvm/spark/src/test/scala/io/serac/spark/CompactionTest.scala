package io.serac.spark

import org.apache.spark.sql.{Column, Row}
import org.apache.spark.sql.functions.{array, col, hex}
import org.apache.spark.sql.types.DataType
import org.junit.jupiter.api.Assertions.{assertEquals, assertFalse}
import org.junit.jupiter.api.Test

import io.serac.spark.support.{Checks, Outcome, TestSession, Writes}

/** `rewrite_data_files` runs natively, and leaves rows in the order that stock does. */
class CompactionTest {
  private val spark = TestSession.fresh()

  private def stockRows(sql: String): Seq[Row] =
    Checks.succeeded("stock", Outcome.of(spark, sql, TestSession.Stock)).rows

  private def createWithDeletes(table: String, version: Int): Unit = TestSession.setUp(
    spark,
    s"""CREATE TABLE $table USING iceberg
      TBLPROPERTIES ('format-version' = $version, 'write.delete.mode' = 'merge-on-read')
      AS SELECT id, int(hash(id) % 50) n, md5(string(id)) text FROM range(0, 600, 1, 2)""",
    s"DELETE FROM $table WHERE id % 10 = 3"
  )

  private def rewrite(table: String, order: String, options: String) =
    s"""CALL ice.system.rewrite_data_files(table => 'db.$table', strategy => 'sort',
      sort_order => '$order', options => map('rewrite-all', 'true', $options))"""

  @Test
  def sortedFilesHaveStocksOrder(): Unit = {
    Seq("by_stock", "by_serac").foreach(createWithDeletes(_, 3))
    val cases = Seq(
      "n DESC, truncate(3, text), id" -> "'shuffle-partitions-per-file', '3'",
      "zorder(n, text, id)" -> "'var-length-contribution', '3'")
    for ((order, options) <- cases) {
      TestSession.setUp(spark, rewrite("by_stock", order, options))
      val writes = Writes.natively(spark)(spark.sql(rewrite("by_serac", order, options)))
      assertFalse(writes.exists(_.hasTransition), s"$writes")
      def rows(table: String) = stockRows(s"SELECT _pos, _row_id, * FROM $table ORDER BY _pos")
      assertEquals(540L, rows("by_serac").last.getLong(0) + 1)
      assertEquals(rows("by_stock"), rows("by_serac"))
    }
  }

  @Test
  def otherProceduresRunOnStock(): Unit = {
    createWithDeletes("t", 2)
    val before = stockRows("SELECT * FROM t ORDER BY id")
    def call(procedure: String) = Checks.succeeded(
      "Serac",
      Outcome.of(spark, s"CALL ice.system.$procedure", TestSession.Lenient)).rows.head
    val deletes = "rewrite_position_delete_files('db.t', options => map('rewrite-all', 'true'))"
    assertEquals(2, call(deletes).getAs[Int]("rewritten_delete_files_count"))
    val expired = call("expire_snapshots('db.t', TIMESTAMP '9999-01-01')")
    assertEquals(2L, expired.getAs[Long]("deleted_position_delete_files_count"))
    assertEquals(before, stockRows("SELECT * FROM t ORDER BY id"))
  }

  /** Makes the view `keys` with the UDFs of Iceberg's package-private class, as it uses them. */
  private def defineKeys(columns: Seq[String], textBytes: Int, keyBytes: Int): Unit = {
    val owner = Class.forName("org.apache.iceberg.spark.actions.SparkZOrderUDF")
    val constructor = owner.getDeclaredConstructors.head
    val ordered =
      owner.getDeclaredMethod("sortedLexicographically", classOf[Column], classOf[DataType])
    val interleaved = owner.getDeclaredMethod("interleaveBytes", classOf[Column])
    Seq(constructor, ordered, interleaved).foreach(_.setAccessible(true))
    val udfs = constructor.newInstance(Seq(columns.size, textBytes, keyBytes).map(Int.box): _*)
    val table = spark.table("t")
    val parts = columns.map { name =>
      ordered.invoke(udfs, col(name), table.schema(name).dataType).asInstanceOf[Column]
    }
    val key = interleaved.invoke(udfs, array(parts: _*)).asInstanceOf[Column]
    table.select(col("id"), hex(key)).createOrReplaceTempView("keys")
  }

  @Test
  def zOrderKeysAreIcebergs(): Unit = {
    TestSession.setUp(
      spark,
      """CREATE TABLE t USING iceberg AS SELECT id, nullif(hash(id), hash(5L)) i, xxhash64(id) l,
        if(id = 7, NULL, id % 3 = 0) flag,
        float(try_divide(hash(id), id % 5)) f,
        array(-0D, 0D, double('NaN'), double('-Inf'), -1D / 3, NULL)[int(id % 6)] d,
        date_from_unix_date(int(id) - 20) day, timestamp_micros(hash(id) * 999L) instant,
        CAST(timestamp_micros(hash(id) * 999L) AS TIMESTAMP_NTZ) wall,
        if(id = 9, NULL, left('abcdefg', int(id % 8)) || elt(int(id % 5) + 1,
          '', 'é€', '😀z', string(x'E282'), string(x'FFEDA080'))) s,
        if(id = 4, NULL, unhex(left(md5(string(id)), int(id % 16) * 2))) b
        FROM range(0, 60, 1, 1)"""
    )
    val all = Seq("i", "s", "l", "f", "d", "b", "day", "instant", "wall")
    for ((columns, textBytes, keyBytes) <- Seq(
        (all, 8, Int.MaxValue),
        (all, 3, 21),
        (Seq("s", "flag", "b"), 11, Int.MaxValue))) {
      defineKeys(columns, textBytes, keyBytes)
      Checks.nativeLikeStock(spark, "SELECT * FROM keys")
    }
  }
}
