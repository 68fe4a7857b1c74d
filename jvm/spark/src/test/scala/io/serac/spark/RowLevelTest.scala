package io.serac.spark

import scala.concurrent.{Await, Promise}
import scala.concurrent.duration.DurationInt

import org.apache.spark.scheduler.{SparkListener, SparkListenerEvent}
import org.apache.spark.sql.execution.{CommandResultExec, SparkPlanInfo}
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart
import org.junit.jupiter.api.Assertions.{assertEquals, assertFalse, assertTrue}
import org.junit.jupiter.api.Test

import io.serac.spark.support.{Checks, Outcome, Plans, TestSession}

/** Commands that rewrite a table read it natively, and leave the rows and files that stock does. */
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
    TestSession.withSettings(spark, TestSession.Lenient) {
      for (sql <- commands("by_serac")) {
        val plan = spark.sql(sql).queryExecution.executedPlan.asInstanceOf[CommandResultExec]
        val names = Plans.collectWithSubqueries(plan.commandPhysicalPlan) { case n => n.nodeName }
        assertTrue(names.contains("SeracScan"), plan.toString)
        assertFalse(names.exists(_.startsWith("BatchScan")), plan.toString)
      }
    }
    def rows(table: String) = stockRows(s"SELECT * FROM $table ORDER BY id")
    def removed(table: String) = stockRows(
      s"SELECT summary['deleted-records'] FROM ice.db.$table.snapshots ORDER BY committed_at LIMIT 3")
    val expected = rows("by_stock")
    assertEquals(3997, expected.size)
    assertEquals(expected, rows("by_serac"))
    assertEquals(removed("by_stock"), removed("by_serac"))

    val scan = compactionScan("by_serac")
    assertEquals("SeracScan", scan.nodeName)
    assertEquals(expected, rows("by_serac"))
  }

  /** Compaction runs in a session of its own, so only the listener bus sees its plan. */
  private def compactionScan(table: String): SparkPlanInfo = {
    val scan = Promise[SparkPlanInfo]()
    def search(node: SparkPlanInfo): Unit =
      if (node.simpleString.contains("IcebergStagedScan")) scan.trySuccess(node): Unit
      else node.children.foreach(search)
    val listener = new SparkListener {
      override def onOtherEvent(event: SparkListenerEvent): Unit = event match {
        case start: SparkListenerSQLExecutionStart => search(start.sparkPlanInfo)
        case _ =>
      }
    }
    spark.sparkContext.addSparkListener(listener)
    try {
      val options = "map('rewrite-all', 'true')"
      spark.sql(s"CALL ice.system.rewrite_data_files(table => 'db.$table', options => $options)")
      Await.result(scan.future, 1.minute)
    } finally spark.sparkContext.removeSparkListener(listener)
  }

  @Test
  def copyOnWrite(): Unit = check("copy-on-write")

  @Test
  def mergeOnRead(): Unit = check("merge-on-read")
}
