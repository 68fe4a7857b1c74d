package io.serac.spark.planner.convert

import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.execution.{ColumnarToRowExec, SparkPlan}
import org.apache.spark.sql.execution.adaptive.{AdaptiveSparkPlanExec, QueryStageExec}
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec

import io.serac.spark.nodes.ExplainNotesExec
import io.serac.spark.planner.Plans
import io.serac.spark.planner.adapt.RemoveMarkers
import io.serac.spark.planner.explain.Fallbacks

/**
 * Does for an adaptive plan what conversion needs to have seen the whole plan for. Before the first
 * stage it converts the plan on trial, for EXPLAIN and for strict mode.
 */
object PrepareConversion extends Rule[SparkPlan] {
  override def apply(plan: SparkPlan): SparkPlan = {
    ConvertStage.mark(plan)
    val isUnstarted = !plan.exists(node =>
      node.isInstanceOf[QueryStageExec] || node.isInstanceOf[AdaptiveSparkPlanExec])
    if (!isUnstarted) plan
    else {
      val preview = ConvertStage.convertAll(RemoveMarkers(plan)) match {
        case ColumnarToRowExec(native) => native // the reader may want no rows
        case converted => converted
      }
      val reasons = Fallbacks.permitted(preview)
      if (!Plans.concernsSerac(preview) || plan.isInstanceOf[BroadcastExchangeExec]) plan
      else {
        val notes = ExplainNotesExec(plan)(reasons, Some(preview))
        plan.logicalLink.foreach(notes.setLogicalLink)
        notes
      }
    }
  }
}
