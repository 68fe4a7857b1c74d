package io.serac.spark.rules

import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec
import org.apache.spark.sql.execution.command.ExecutedCommandExec
import org.apache.spark.sql.execution.datasources.v2.V2CommandExec

import io.serac.spark.{FallbackException, Settings}
import io.serac.spark.nodes.SeracScanExec

/**
 * Finds out why parts of a converted plan stay in Spark. Only first causes are named: an operator
 * that stays because its input did is not.
 */
private object Fallbacks {

  /** Set on an operator that has native input but was not converted. */
  val Reason: TreeNodeTag[String] = TreeNodeTag("serac.fallback")

  def of(plan: SparkPlan): Seq[String] = {
    val inputs = Plans.inputs(plan)
    val own = if (inputs.isEmpty) sourceReason(plan) else plan.getTagValue(Reason)
    (inputs.flatMap(of) ++ own.map(reason => s"${plan.nodeName}: $reason")).distinct
  }

  /** Returns the reasons, unless strict mode forbids any. */
  def permitted(plan: SparkPlan): Seq[String] = {
    val reasons = of(plan)
    if (reasons.nonEmpty && Settings.Strict(plan.conf) && Settings.Enabled(plan.conf)) {
      throw new FallbackException(reasons)
    }
    reasons
  }

  /** Commands, and rows that the planner already holds, compute nothing, so are no fallback. */
  private def sourceReason(leaf: SparkPlan): Option[String] = leaf match {
    case _: SeracScanExec | _: AdaptiveSparkPlanExec => None
    case _: LocalTableScanExec | _: EmptyRelationExec | _: OneRowRelationExec => None
    case _: ExecutedCommandExec | _: V2CommandExec | _: CommandResultExec => None
    case _ => Some(Plans.scanNote(leaf).fold("it is not an Iceberg table")(_.reason))
  }
}
