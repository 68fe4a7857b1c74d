package io.serac.spark

import scala.util.Properties

import org.apache.spark.SPARK_VERSION
import org.apache.spark.sql.serac.Linkage
import org.junit.jupiter.api.Assertions.{assertEquals, assertFalse, assertTrue}
import org.junit.jupiter.api.Test

import io.serac.spark.planner.explain.Advice
import io.serac.spark.support.{Answer, Checks, Logs, Outcome, TestSession}

/** What Serac tells a user who is trying it out. */
class AdviceTest {
  private val spark = TestSession.fresh()
  TestSession.setUp(spark, "CREATE TABLE t USING iceberg AS SELECT id, id % 3 k FROM range(9)")

  private val Explaining = TestSession.Strict + (Settings.Explains.key -> "explain")

  private def logged(sql: String, settings: Map[String, String]): (Answer, String) = {
    lazy val answer = Checks.succeeded("Serac", Outcome.of(spark, sql, settings))
    val log = Logs.warnings(classOf[Advice])(answer: Unit)
    (answer, log)
  }

  @Test
  def explainModeRunsOnStockAndLogsTheNativePlanWithItsFallbacks(): Unit = {
    val sql = """SELECT format_number(a.k, int(id % 2)), count(*) FROM t a JOIN t b USING (id)
      WHERE a.id > (SELECT min(id) FROM t WHERE k = 1) GROUP BY 1"""
    val (answer, log) = logged(sql, Explaining)
    Checks.sameAnswer(sql, logged(sql, TestSession.Stock)._1, answer)
    assertEquals(Nil, answer.nativeNodes.toList)
    for (text <- Seq(
        "SeracScan",
        "SeracHashAggregate",
        "HashJoin",
        "Serac fallback:",
        "format_number is not")) {
      assertTrue(log.contains(text), log)
    }
  }

  @Test
  def explainModeLeavesAWriteToStock(): Unit = {
    val merge = """MERGE INTO t USING (SELECT id + 7 id, 5 k FROM range(4)) s ON t.id = s.id
      WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"""
    val (_, log) = logged(merge, Explaining)
    assertTrue(log.contains("SeracReplaceData") && !log.contains("Serac fallback"), log)
    val (totals, _) =
      logged("SELECT count(DISTINCT id), count(id + k), sum(k) FROM t", TestSession.Stock)
    assertEquals("[11,11,26]", totals.rows.mkString)
  }

  @Test
  def explainModeLogsWhatExplainShowsOfARealRun(): Unit = {
    TestSession.setUp(
      spark,
      "CREATE TABLE big USING iceberg AS SELECT id, id % 9 k FROM range(5000)",
      "CREATE TABLE other USING iceberg AS SELECT id, id % 5 k FROM range(4000)"
    )
    val joins = "big a JOIN other b ON a.id = b.id JOIN t c ON b.id = c.id WHERE c.k = 1"
    val settings = Map(
      "serac.test.eagerJoinReorder" -> "true",
      "spark.sql.autoBroadcastJoinThreshold" -> "-1")
    def shape(plan: String) =
      plan.linesIterator.drop(1).map(_.replaceAll("\\$\\S*|@\\w+|-?\\d+", "")).mkString("\n").trim
    for (sql <- Seq(
        s"SELECT median(a.k), percentile(a.k, 0.9) FROM $joins",
        "SELECT k, uuid() FROM t WHERE id > (SELECT min(size(sentences(string(k)))) FROM t)",
        s"UPDATE t SET k = 7 WHERE id IN (SELECT a.id FROM $joins)"
      )) {
      val real = TestSession.withSettings(spark, TestSession.Lenient ++ settings) {
        spark.sql(s"EXPLAIN $sql").head().getString(0)
      }
      assertTrue(real.contains("SeracScan"), real)
      assertEquals(shape(real), shape(logged(sql, Explaining ++ settings)._2))
    }
    assertEquals("[3]", logged("SELECT count_if(k = 7) FROM t", TestSession.Stock)._1.rows.mkString)
  }

  @Test
  def aMisspeltOperatorOrFunctionIsWarnedAbout(): Unit = {
    val settings = Map(
      Settings.DisabledOperators.key -> "SeracExchange,HashAgregate,CacheScan,SortMergeJoin",
      Settings.DisabledFunctions.key -> "rank,uuid,max_by,LIKE,sustring"
    )
    assertEquals(
      Seq(
        "Serac has no native operator hashagregate, so it is ignored in spark.serac.disabledOperators. Did you mean hashaggregate?",
        "Serac has no native function sustring, so it is ignored in spark.serac.disabledFunctions. Did you mean substring?"
      ),
      logged("SELECT * FROM t", settings)._2.trim.linesIterator.toList
    )
  }

  @Test
  def aMisspeltSettingIsWarnedAboutOnce(): Unit = {
    val settings = TestSession.Strict + ("spark.serac.runtimeFilters.enabled" -> "false")
    val (first, second) =
      (logged("SELECT * FROM t", settings)._2, logged("SELECT * FROM t", settings)._2)
    assertEquals(
      "Serac has no setting spark.serac.runtimeFilters.enabled, so it is ignored. Did you mean spark.serac.runtimeFilter.enabled?",
      first.trim)
    assertEquals("", second)
  }

  @Test
  def thisSparkPassesTheReflectionCheck(): Unit = assertEquals(None, Linkage.whyNot)

  @Test
  def onlyTheJarsOwnVersionsAreAccepted(): Unit = {
    val scala = Properties.versionNumberString
    val vendors = SPARK_VERSION.replaceFirst("\\d+$", "99-vendor-1")
    assertFalse(SeracPlugin.mismatch(vendors, scala, "21").isPresent)
    for ((spark, language, java) <- Seq(
        ("3.4.1", scala, "17"),
        (vendors, "3.3.1", "17"),
        (vendors, scala, "1.8"),
        (vendors, scala, "11"))) {
      val line = SeracPlugin.mismatch(spark, language, java).get
      assertTrue(line.endsWith(s"this is Spark $spark with Scala $language on Java $java"), line)
    }
  }
}
