package io.serac.spark.planner.explain

import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec
import org.apache.spark.sql.execution.command.ExecutedCommandExec
import org.apache.spark.sql.execution.datasources.v2.V2CommandExec
import org.apache.spark.sql.serac.Version

import io.serac.spark.{FallbackException, Settings}
import io.serac.spark.expressions.Functions
import io.serac.spark.nodes.{NativeExchange, SeracExec}
import io.serac.spark.planner.Plans
import io.serac.spark.planner.convert.{Caches, JvmInput, LateScans, Operators}

/**
 * Finds out why parts of a converted plan run in Spark. Only first causes are named: an operator
 * that stays because its input did is not.
 */
private[planner] object Fallbacks {

  /** Set on an operator that was offered to the engine but not converted. */
  val Reason: TreeNodeTag[String] = TreeNodeTag("serac.fallback")

  def of(plan: SparkPlan): Seq[String] = {
    val inputs = Plans.inputs(plan)
    val own: Iterable[String] = plan match {
      case _: SeracExec | _: NativeExchange => hostReasons(plan)
      case _ => plan.getTagValue(Reason).orElse(if (inputs.isEmpty) sourceReason(plan) else None)
    }
    (inputs.flatMap(of) ++ own.map(reason => s"${plan.nodeName}: $reason")).distinct
  }

  /** Returns the reasons, unless strict mode forbids any. */
  def permitted(plan: SparkPlan): Seq[String] = {
    val reasons = of(plan)
    if (reasons.nonEmpty && Settings.isStrict(plan.conf) && Settings.isOn(plan.conf)) {
      throw new FallbackException(reasons)
    }
    reasons
  }

  private def hostReasons(native: SparkPlan): Seq[String] =
    Operators.evaluated(native).flatMap(Functions.hostReasons(_, native.conf))
      .map(reason => s"$reason, so Spark evaluates it")

  /** Commands, and rows that the planner holds or counts out, read nothing, so are no fallback. */
  private def sourceReason(leaf: SparkPlan): Option[String] = leaf match {
    case _: AdaptiveSparkPlanExec | _: LocalTableScanExec | _: RangeExec => None
    case _ if Version.isConstant(leaf) || JvmInput.isGenerated(leaf) => None
    case _ if Version.isRecursion(leaf) => Some("it reads no table natively")
    case _: ExecutedCommandExec | _: V2CommandExec | _: CommandResultExec => None
    case _ =>
      LateScans.verdict(leaf).orElse(Caches.verdict(leaf))
        .getOrElse(Left("the engine does not read this source")).left.toOption
  }
}
