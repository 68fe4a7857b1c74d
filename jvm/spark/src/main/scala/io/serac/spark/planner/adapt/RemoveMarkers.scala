package io.serac.spark.planner.adapt

import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.execution.SparkPlan

import io.serac.spark.nodes.{ExplainNotesExec, FullOuterExec, HeldExchangeExec}

/** Takes out the nodes that only steer adaptive execution or EXPLAIN. */
object RemoveMarkers extends Rule[SparkPlan] {
  override def apply(plan: SparkPlan): SparkPlan = plan.transformUp {
    case held: HeldExchangeExec => held.exchange
    case join: FullOuterExec => join.expanded
    case notes: ExplainNotesExec =>
      notes.logicalLink.foreach(notes.child.setLogicalLink)
      notes.child
  }
}
