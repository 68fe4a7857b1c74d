package io.serac.spark.support

import org.apache.spark.sql.{DataFrame, SparkSession}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanHelper

/** Looks into physical plans. */
object Plans extends AdaptiveSparkPlanHelper {

  /** The nodes of a query that has run: its final plan and subqueries, without the initial plan. */
  def nodes(query: DataFrame): Seq[SparkPlan] =
    collectWithSubqueries(query.queryExecution.executedPlan) { case node => node }

  def text(nodes: Seq[SparkPlan]): String =
    nodes.map(node => s"${node.nodeName}: ${node.verboseString(Int.MaxValue)}").mkString("\n")

  /** The reasons that EXPLAIN gives for leaving nodes in Spark. */
  def fallbacks(spark: SparkSession, sql: String): Seq[String] = {
    val text = spark.sql(s"EXPLAIN $sql").head().getString(0)
    "Serac fallback: (.*)".r.findAllMatchIn(text).map(_.group(1)).toSeq
  }
}
