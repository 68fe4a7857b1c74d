package io.serac.spark

import scala.util.control.NonFatal

import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.catalyst.trees.TreeNode

/** A rule that a query can do without. If it fails, the plan stands, unless strict mode is on. */
abstract class Optimization[Plan <: TreeNode[_]] extends Rule[Plan] {
  protected def optimize(plan: Plan): Plan

  final override def apply(plan: Plan): Plan =
    try optimize(plan)
    catch {
      case invalid: InvalidSettingException => throw invalid
      case NonFatal(failure) if !Settings.Strict(conf) =>
        logWarning(s"$ruleName failed, and was skipped", failure)
        plan
    }
}
