package io.serac.spark.planner

import org.apache.spark.sql.catalyst.expressions.BloomFilterMightContain
import org.apache.spark.sql.catalyst.expressions.aggregate.BloomFilterAggregate
import org.junit.jupiter.api.{Test, TestInstance}
import org.junit.jupiter.api.Assertions.{assertEquals, assertFalse, assertTrue}

import io.serac.spark.Settings
import io.serac.spark.support.{Checks, Outcome, TestSession}

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class BloomFiltersTest {
  private val spark = TestSession.fresh()
  private val functions = spark.sessionState.functionRegistry
  functions.createOrReplaceTempFunction(
    "might_contain",
    arguments => BloomFilterMightContain(arguments.head, arguments.last),
    "built-in")
  functions.createOrReplaceTempFunction(
    "bloom_filter_agg",
    arguments => new BloomFilterAggregate(arguments.head),
    "built-in")
  spark.conf.set("spark.sql.autoBroadcastJoinThreshold", "-1")
  spark.conf.set("spark.sql.optimizer.runtime.bloomFilter.applicationSideScanSizeThreshold", "1")
  TestSession.setUp(
    spark,
    "CREATE TABLE big USING iceberg AS SELECT id, id % 100 k FROM range(2000)",
    "CREATE TABLE small USING iceberg AS SELECT id k, id % 10 flag FROM range(100)"
  )

  private val Join = "SELECT count(*), sum(id) FROM big JOIN small USING (k) WHERE flag = 1"

  private def planText(sql: String, settings: (String, String)*): String = {
    val stock = Checks.succeeded("stock", Outcome.of(spark, sql, TestSession.Stock))
    val serac = Checks.succeeded("Serac", Outcome.of(spark, sql, TestSession.Lenient ++ settings))
    Checks.sameAnswer(sql, stock, serac)
    Checks.native(serac)
    assertTrue(stock.planText.contains("might_contain"), stock.planText)
    serac.planText
  }

  @Test
  def aKeyFilterReplacesSparks(): Unit = {
    val plan = planText(Join)
    assertTrue(plan.contains("keyFilters"), plan)
    assertFalse(plan.contains("might_contain"), plan)
  }

  @Test
  def sparksStaysWhereNoKeyFilterCanCome(): Unit =
    for (key <- Seq("spark.sql.adaptive.enabled", Settings.RuntimeFilters.key)) {
      assertTrue(planText(Join, key -> "false").contains("might_contain"), key)
    }

  @Test
  def theUsersStaysThoughItLooksLikeSparks(): Unit = {
    val sql = """SELECT count(*) FROM big WHERE might_contain(
      (SELECT bloom_filter_agg(xxhash64(k)) bloomFilter FROM small WHERE flag = 1), xxhash64(k))"""
    assertTrue(planText(sql).contains("might_contain"))
    assertEquals(200L, spark.sql(sql).head().getLong(0))
  }
}
