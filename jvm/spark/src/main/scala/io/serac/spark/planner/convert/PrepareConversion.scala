package io.serac.spark.planner.convert

import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.adaptive.{AdaptiveSparkPlanExec, QueryStageExec}

import io.serac.spark.planner.adapt.RemoveMarkers
import io.serac.spark.planner.explain.Notes

/**
 * Does for an adaptive plan what conversion needs to have seen the whole plan for. Before the first
 * stage it converts the plan on trial, for EXPLAIN and for strict mode.
 */
object PrepareConversion extends Rule[SparkPlan] {
  override def apply(plan: SparkPlan): SparkPlan = {
    ConvertStage.deriveRequirements(plan)
    val isStarted = plan.exists(node =>
      node.isInstanceOf[QueryStageExec] || node.isInstanceOf[AdaptiveSparkPlanExec])
    if (isStarted) plan else Notes.withPreview(plan, ConvertStage.convertAll(RemoveMarkers(plan)))
  }
}
