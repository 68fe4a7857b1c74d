package io.serac.spark

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.execution.{LeafExecNode, SortExec}
import org.junit.jupiter.api.{Test, TestInstance}
import org.junit.jupiter.api.Assertions.{assertEquals, assertFalse, assertTrue}

import io.serac.spark.planner.convert.ConvertStage
import io.serac.spark.support.{Answer, Checks, Outcome, Plans, TestSession}

/** The settings that turn Serac, or a part of it, off, and strict mode. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SwitchesTest {
  private val Query = "SELECT substring(text, 1, 1) k, sum(id) FROM t GROUP BY k ORDER BY k"

  private val spark = TestSession.fresh()
  TestSession.setUp(
    spark,
    "CREATE TABLE t USING iceberg AS SELECT id, string(id) text FROM range(100)")

  /** Checks that strict mode refuses the query, and that otherwise EXPLAIN gives the reason. */
  private def fallsBack(sql: String, reason: String, settings: (String, String)*): Answer = {
    val refusal = Checks.failed("Serac", Outcome.of(spark, sql, TestSession.Strict ++ settings))
    assertEquals(
      "io.serac.spark.FallbackException",
      refusal.error.getClass.getName,
      refusal.messages)
    assertTrue(refusal.error.getMessage.contains(reason), refusal.messages)

    val lenient = TestSession.Lenient ++ settings
    val reasons = TestSession.withSettings(spark, lenient)(Plans.fallbacks(spark, sql))
    assertTrue(reasons.exists(_.contains(reason)), reasons.toString)

    val serac = Checks.succeeded("Serac", Outcome.of(spark, sql, lenient))
    Checks.sameAnswer(
      sql,
      Checks.succeeded("stock", Outcome.of(spark, sql, TestSession.Stock)),
      serac)
    serac
  }

  @Test
  def onByDefaultAndOffPerQuery(): Unit = {
    Checks.native(Checks.succeeded("Serac", Outcome.of(spark, Query, Map.empty)))
    val off = Outcome.of(spark, Query, TestSession.Strict ++ TestSession.Stock)
    assertEquals(Nil, Checks.succeeded("stock", off).nativeNodes)
  }

  @Test
  def nativeQueryHasNoFallbackReason(): Unit = {
    Checks.nativeLikeStock(spark, Query)
    assertEquals(Nil, Plans.fallbacks(spark, Query))
  }

  @Test
  def strictModeRefusesUserFunctions(): Unit = {
    spark.udf.register("twice", (value: Long) => value * 2)
    for (adaptive <- Seq("true", "false")) {
      fallsBack("SELECT sum(twice(id)) FROM t", "twice", "spark.sql.adaptive.enabled" -> adaptive)
    }
  }

  @Test
  def disabledOperatorStaysInSpark(): Unit = {
    val answer = fallsBack(Query, "turned off", Settings.DisabledOperators.key -> "Sort")
    assertEquals(Nil, answer.named("SeracSort"))
    assertFalse(answer.named("SeracScan").isEmpty)
  }

  @Test
  def disabledFunctionStaysInSpark(): Unit = {
    val setting = Settings.DisabledFunctions.key -> "year, SUBSTRING"
    assertFalse(fallsBack(Query, "substring is disabled", setting).named("SeracScan").isEmpty)
    Checks.nativeLikeStock(spark, "SELECT sum(id + 1) FROM t", setting)
  }

  @Test
  def aFailureInPlanningIsAFallback(): Unit = {
    SparkSession.setActiveSession(spark)
    val sort = SortExec(Nil, global = false, SwitchesTest.BrokenLeaf())
    val converted = TestSession.withSettings(spark, TestSession.Lenient) {
      ConvertStage.postColumnarTransitions(sort)
    }
    assertEquals(Seq(sort), converted.children)
    assertTrue(converted.simpleString(10).contains("planning it failed"), converted.nodeName)
  }

  @Test
  def aWrongValueIsRefusedWhenItIsSet(): Unit = {
    for ((key, value, rule) <- Seq(
        (Settings.Enabled.key, "off", "it must be true or false"),
        (Settings.BatchRows.key, "many", "a batch has 1 to 65,536 rows"))) {
      val error = Checks.failed("Serac", Outcome.of(spark, s"SET $key=$value", Map.empty)).error
      assertEquals(s"'$value' is not a valid value for $key: $rule", error.getMessage)
    }
    Checks.native(Checks.succeeded("Serac", Outcome.of(spark, Query, Map.empty)))
  }
}

private object SwitchesTest {

  /** As a node of another library, built for another Spark, would behave. */
  final case class BrokenLeaf() extends LeafExecNode {
    override def output: Seq[Attribute] = Nil
    override def supportsRowBased: Boolean = throw new AbstractMethodError("supportsRowBased")
    override protected def doExecute(): RDD[InternalRow] = sparkContext.emptyRDD
  }
}
