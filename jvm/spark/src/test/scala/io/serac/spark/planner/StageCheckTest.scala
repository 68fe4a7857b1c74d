package io.serac.spark.planner

import org.apache.spark.sql.catalyst.expressions.{BoundReference, Literal, Upper}
import org.apache.spark.sql.execution.{ProjectExec, SortExec, SparkPlan}
import org.apache.spark.sql.types.LongType
import org.junit.jupiter.api.Assertions.{assertEquals, assertThrows, assertTrue}
import org.junit.jupiter.api.Test

import io.serac.spark.expressions.Unsupported
import io.serac.spark.nodes.{DryRun, Original, SeracProjectExec}
import io.serac.spark.planner.convert.{Operators, StageCheck}
import io.serac.spark.support.TestSession

/** The two nets beneath conversion, given plans that no rule makes. */
class StageCheckTest {
  private val spark = TestSession.fresh()
  spark.conf.set("spark.sql.adaptive.enabled", "false")
  spark.conf.set("spark.sql.codegen.wholeStage", "false")

  private def stockPlan(sql: String): SparkPlan =
    TestSession.withSettings(spark, TestSession.Stock)(spark.sql(sql).queryExecution.executedPlan)

  private def refuses(stock: SparkPlan, converted: SparkPlan, reason: String): Unit = {
    val verdict = StageCheck(stock, converted)
    assertTrue(verdict.left.exists(_.contains(reason)), verdict.toString)
  }

  @Test
  def aStageMustKeepItsColumnsRootAndOrder(): Unit = {
    val window =
      stockPlan("SELECT id, rank() OVER (PARTITION BY id % 2 ORDER BY -id) FROM range(9)")
    refuses(window, window.collectLeaves().head, "other columns")
    refuses(window, window.transform { case sort: SortExec => sort.child }, "not sorted")
    val shuffle = stockPlan("SELECT /*+ REPARTITION(3) */ id FROM range(9)")
    refuses(shuffle, shuffle.children.head, "another kind of root")
    val copy = shuffle.clone()
    assertEquals(Right(copy), StageCheck(shuffle, copy))
  }

  @Test
  def aNodeThatMustStayInSparkIsNoticed(): Unit = {
    val project = stockPlan("SELECT id + 1 FROM range(9)")
    val native = Operators.convert(project).toOption.get
    Requirements.attach(native, Requirements(file = true))
    refuses(project, native, "must stay in Spark")
  }

  @Test
  def theEngineIsAskedAtPlanning(): Unit = {
    val project = stockPlan("SELECT id + 1 FROM range(9)").asInstanceOf[ProjectExec]
    def dryRun(column: Int) = DryRun.of(SeracProjectExec(
      Seq(Upper(if (column < 0) Literal("a") else BoundReference(column, LongType, true))),
      project.child)(new Original(project)))
    dryRun(-1)
    val refusal = assertThrows(classOf[Unsupported], () => dryRun(0))
    assertTrue(refusal.reason.contains("wrong arguments"), refusal.reason)
  }
}
