package io.serac.spark

import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test

import io.serac.spark.support.{Checks, Outcome, TestSession, Writes}

/** Native commands that rewrite a table leave the rows, and replace the files, that stock does. */
class RowLevelTest {
  private val spark = TestSession.fresh()
  TestSession.setUp(
    spark,
    "CREATE TABLE source USING iceberg AS SELECT id * 450 id FROM range(1, 7, 2, 1)")

  /** Each names rows in few of a file's row groups, in files that bounds alone cannot pick. */
  private def commands(table: String) = Seq(
    s"DELETE FROM $table WHERE id < 1500 AND id % 1000 = 17",
    s"UPDATE $table SET text = 'updated' WHERE id + 1 IN (SELECT id FROM source WHERE id > 2000)",
    s"""MERGE INTO $table t USING source s ON t.id = s.id
      WHEN MATCHED AND s.id < 1000 THEN DELETE WHEN MATCHED THEN UPDATE SET text = 'merged'"""
  )

  private def stockRows(sql: String) =
    Checks.succeeded("stock", Outcome.of(spark, sql, TestSession.Stock)).rows

  private def check(mode: String): Unit = {
    val properties = Seq("delete", "update", "merge").map(kind => s"'write.$kind.mode' = '$mode'")
    for (table <- Seq("by_stock", "by_serac")) TestSession.setUp(
      spark,
      s"""CREATE TABLE $table USING iceberg
        TBLPROPERTIES ('write.parquet.row-group-size-bytes' = '4096', ${properties.mkString(", ")})
        AS SELECT id, md5(string(id)) text FROM range(0, 4000, 1, 4)"""
    )
    TestSession.setUp(spark, commands("by_stock"): _*)
    commands("by_serac").foreach(sql => Writes.natively(spark)(spark.sql(sql)))
    def rows(table: String) = stockRows(s"SELECT * FROM $table ORDER BY id")
    def removed(table: String) = stockRows(
      s"SELECT summary['deleted-records'] FROM ice.db.$table.snapshots ORDER BY committed_at LIMIT 3")
    val expected = rows("by_stock")
    assertEquals(3997, expected.size)
    assertEquals(expected, rows("by_serac"))
    assertEquals(removed("by_stock"), removed("by_serac"))

    Writes.natively(spark)(spark.sql(
      "CALL ice.system.rewrite_data_files('db.by_serac', options => map('rewrite-all', 'true'))"))
    assertEquals(expected, rows("by_serac"))
  }

  @Test
  def copyOnWrite(): Unit = check("copy-on-write")

  @Test
  def mergeOnRead(): Unit = check("merge-on-read")
}
