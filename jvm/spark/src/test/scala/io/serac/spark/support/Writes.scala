package io.serac.spark.support

import scala.util.Try

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.execution.{ColumnarToRowTransition, RowToColumnarTransition, SparkPlan}
import org.apache.spark.sql.execution.datasources.v2.V2TableWriteExec
import org.apache.spark.sql.serac.{Events, NativeWrite}

import io.serac.spark.support.Checks.check

/** The final plan of a write that has run, or has failed while running. */
final case class WritePlan(root: V2TableWriteExec) {
  def isNative: Boolean = root.isInstanceOf[NativeWrite]

  def nodes: Seq[SparkPlan] = Plans.collectWithSubqueries(root) { case node => node }

  def names: Seq[String] = nodes.map(_.nodeName)

  /** Whether rows are converted anywhere on their way from the scans to the files. */
  def hasTransition: Boolean = Plans.find(root) {
    case _: ColumnarToRowTransition | _: RowToColumnarTransition => true
    case _ => false
  }.isDefined
}

/** Finds the plans of writes, which CTAS, streams and procedures do not show to their callers. */
object Writes {

  /** Every write that ran during `body`. */
  def capture(spark: SparkSession)(body: => Any): Seq[WritePlan] =
    Events.executions(Events.during(spark)(body))
      .flatMap(execution => Try(execution.executedPlan).toOption) // planning may have failed
      .flatMap(Plans.collect(_) { case write: V2TableWriteExec => WritePlan(write) })
      .distinct

  /** Runs `body` in strict mode, and checks that it wrote, and only natively. */
  def natively(spark: SparkSession, settings: (String, String)*)(body: => Any): Seq[WritePlan] = {
    val writes =
      capture(spark)(TestSession.withSettings(spark, TestSession.Strict ++ settings)(body))
    check(writes.nonEmpty, "nothing was written")
    writes.foreach(write => check(write.isNative, s"Spark wrote this:\n${write.root}"))
    writes
  }
}
