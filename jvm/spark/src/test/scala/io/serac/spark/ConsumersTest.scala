package io.serac.spark

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.{DataFrame, Row}
import org.junit.jupiter.api.{Test, TestInstance}
import org.junit.jupiter.api.Assertions.{assertEquals, assertFalse, assertTrue}

import io.serac.spark.support.{Checks, Outcome, Plans, TestSession}

/** The ways besides `collect` in which Spark consumes a native plan. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ConsumersTest {
  private val Query = """SELECT name, sum(v) total FROM facts JOIN kinds ON kind = k
    WHERE v % 3 = 0 GROUP BY name ORDER BY name"""

  private val spark = TestSession.fresh()
  TestSession.setUp(
    spark,
    "CREATE TABLE facts USING iceberg AS SELECT id % 9 kind, id v FROM range(0, 900, 1, 2)",
    "CREATE TABLE kinds USING iceberg AS SELECT id k, concat('a name of some length ', id) name FROM range(8)"
  )

  private def stockRows(sql: String) =
    Checks.succeeded("stock", Outcome.of(spark, sql, TestSession.Stock)).rows

  private def inBothModes(body: => Unit): Unit = for (adaptive <- Seq("true", "false")) {
    TestSession.withSettings(
      spark,
      TestSession.Lenient + ("spark.sql.adaptive.enabled" -> adaptive))(body)
  }

  private def explain(mode: String, sql: String) =
    spark.sql(s"EXPLAIN $mode $sql").head().getString(0)

  @Test
  def explainShowsNativeNodesBeforeTheQueryRuns(): Unit = inBothModes {
    for (mode <- Seq("", "FORMATTED", "EXTENDED")) {
      val text = explain(mode, Query)
      for (node <- Seq("SeracScan", "SeracBroadcastHashJoin", "SeracHashAggregate", "SeracSort")) {
        assertTrue(text.contains(node), text)
      }
      assertFalse(text.contains("Serac fallback"), text)
      val random = explain(mode, s"SELECT randn(1), name FROM ($Query)")
      assertTrue(random.contains("Serac fallback: Project"), random)
    }
  }

  @Test
  def datasetActionsGiveTheSameRows(): Unit = {
    val expected = stockRows(Query)
    val actions = Seq[DataFrame => Seq[Row]](
      _.rdd.collect().toSeq,
      _.toLocalIterator().asScala.toSeq,
      _.take(100).toSeq,
      _.tail(100).toSeq,
      _.localCheckpoint().collect().toSeq
    )
    inBothModes(actions.foreach(action => assertEquals(expected, action(spark.sql(Query)))))
  }

  @Test
  def aNativePlanCanBeCached(): Unit = inBothModes {
    for (sql <- Seq(Query, "SELECT * FROM kinds")) {
      val expected = stockRows(sql).toSet
      val cached = spark.sql(sql).cache()
      try {
        assertEquals(expected, cached.collect().toSet)
        assertTrue(explain("", sql).contains("SeracScan"))
        assertEquals(expected, spark.sql(sql).collect().toSet)
      } finally cached.unpersist(blocking = true)
    }
  }

  @Test
  def sparksOwnWritesTakeNativeInput(): Unit = {
    def history(table: String) = Seq(
      s"CREATE OR REPLACE TABLE $table USING iceberg PARTITIONED BY (kind) AS SELECT * FROM facts",
      s"INSERT INTO $table SELECT kind, sum(v) FROM facts GROUP BY kind",
      s"DELETE FROM $table WHERE v % 5 = 0 AND kind IN (SELECT k FROM kinds WHERE k < 4)",
      s"UPDATE $table SET v = -v WHERE v % 7 = 0",
      s"""MERGE INTO $table t USING (SELECT kind, max(v) v FROM facts GROUP BY kind) s ON t.v = s.v
        WHEN MATCHED THEN UPDATE SET v = 0 WHEN NOT MATCHED THEN INSERT *"""
    )
    def contents(table: String) = stockRows(s"SELECT * FROM $table ORDER BY kind, v")
    TestSession.setUp(spark, history("by_stock"): _*)
    inBothModes {
      TestSession.withSettings(spark, Map(Settings.Writes.key -> "false")) {
        history("by_serac").foreach(spark.sql(_).collect())
      }
      assertEquals(contents("by_stock"), contents("by_serac"))
      assertTrue(explain("", history("by_serac")(1)).contains("SeracHashAggregate"))
    }
  }

  @Test
  def aPlanThatGainsNothingIsLeftAsItIs(): Unit = inBothModes {
    val query = spark.sql("SELECT max(id % 3) FROM range(100) WHERE id > 5")
    assertEquals(Seq(Row(2L)), query.collect().toSeq)
    assertEquals(Nil, Plans.nodes(query).filter(_.getClass.getName.contains("serac")))
  }

  @Test
  def objectOperatorsHaveNativePlansBeneathAndAbove(): Unit = inBothModes {
    import spark.implicits._
    val halves = spark.table("facts").select("v").as[Long].map(_ / 450).groupBy("value").count()
    assertEquals(Set(Row(0L, 450L), Row(1L, 450L)), halves.collect().toSet)
    val names = Plans.nodes(halves).map(_.nodeName)
    assertTrue(Seq("SeracScan", "MapElements", "SeracHashAggregate").forall(names.contains))
  }

  @Test
  def sparksOwnFilesAreWrittenAndReadAroundNativeOperators(): Unit = inBothModes {
    val expected = stockRows("SELECT name, count(*) FROM kinds GROUP BY name").toSet
    for (format <- Seq("csv", "json")) {
      val folder = TestSession.newFolder().resolve("kinds").toString
      spark.table("kinds").repartition(2).write.format(format).save(folder)
      val read = spark.read.format(format).schema("k LONG, name STRING").load(folder)
      val counts = read.groupBy("name").count()
      assertEquals(expected, counts.collect().toSet)
      assertTrue(Plans.nodes(counts).exists(_.nodeName == "SeracHashAggregate"))
    }
  }
}
