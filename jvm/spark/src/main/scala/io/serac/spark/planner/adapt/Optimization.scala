package io.serac.spark.planner.adapt

import scala.util.control.NonFatal

import org.apache.spark.sql.catalyst.plans.QueryPlan
import org.apache.spark.sql.catalyst.rules.Rule

import io.serac.spark.{InvalidSettingException, Settings}
import io.serac.spark.planner.{Availability, RowPlacement}

/**
 * A rule that a query can do without, and that may move rows to other partitions or reorder them.
 * It is skipped where that would show. If it fails, the plan stands, unless strict mode is on.
 */
abstract class Optimization[Plan <: QueryPlan[Plan]] extends Rule[Plan] {
  protected def optimize(plan: Plan): Plan

  private def applies(plan: Plan): Boolean =
    Settings.isOn(conf) && !RowPlacement.mattersIn(plan) && Availability.whyNot.isEmpty

  final override def apply(plan: Plan): Plan =
    try if (applies(plan)) optimize(plan) else plan
    catch {
      case invalid: InvalidSettingException => throw invalid
      case failure @ (NonFatal(_) | _: LinkageError) if !Settings.isStrict(conf) =>
        logWarning(s"$ruleName failed, and was skipped", failure)
        plan
    }
}
