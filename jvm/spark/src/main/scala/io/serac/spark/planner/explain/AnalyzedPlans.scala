package io.serac.spark.planner.explain

import java.lang.ref.WeakReference

import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.catalyst.rules.Rule

import io.serac.spark.{Settings, Trial}

/**
 * In explain mode, remembers the plans that a thread is about to optimize, so that [[Advice]] can
 * plan each anew from the same start. A rule of the optimizer may run queries of its own, so there
 * can be several.
 */
object AnalyzedPlans extends Rule[LogicalPlan] {
  private val Most = 64

  private val waiting = ThreadLocal.withInitial[List[WeakReference[LogicalPlan]]](() => Nil)

  override def apply(plan: LogicalPlan): LogicalPlan = {
    if (Settings.Explains(conf) && !Trial.isRunning) {
      waiting.set(new WeakReference(plan) :: waiting.get.take(Most))
    }
    plan
  }

  /** The plan from which the optimizer made a query. A subquery has none, nor has a re-plan. */
  private[explain] def take(optimized: LogicalPlan): Option[LogicalPlan] = {
    val columns = optimized.output.map(_.exprId)
    val (same, others) =
      waiting.get.partition(each => Option(each.get).forall(_.output.map(_.exprId) == columns))
    waiting.set(others)
    same.flatMap(each => Option(each.get)).headOption
  }
}
