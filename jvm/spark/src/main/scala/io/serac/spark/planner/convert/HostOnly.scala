package io.serac.spark.planner.convert

import scala.collection.compat._

import org.apache.spark.sql.catalyst.expressions.{BoundReference, Expression, IsNotNull, Literal}
import org.apache.spark.sql.execution.{ColumnarToRowExec, SparkPlan}

import io.serac.spark.expressions.Functions
import io.serac.spark.nodes._
import io.serac.spark.planner.explain.Fallbacks

/**
 * A filter or projection in which Spark must evaluate every expression gains nothing from the
 * engine. If its rows go to the JVM next, it goes back into Spark's generated code. So does one
 * that does too little with [[ColumnInputs]] to pay for them.
 */
private[planner] object HostOnly {

  /** Takes a converted plan whose reader is not native. */
  def release(plan: SparkPlan): SparkPlan = plan match {
    case ColumnarToRowExec(native) => released(native).getOrElse(plan)
    case SeracColumnInputExec(scan) => scan
    case _ => plan
  }

  private def released(plan: SparkPlan): Option[SparkPlan] = plan match {
    case filter: SeracFilterExec => released(filter, filter.conditions)
    case project: SeracProjectExec => released(project, project.results)
    case SeracColumnInputExec(scan) => Some(ColumnarToRowExec(scan))
    case _ => None
  }

  private def released(node: Replacement, expressions: Seq[Expression]): Option[SparkPlan] = {
    val work = if (ColumnInputs.areUntouched(node)) Nil else expressions.filterNot(isTrivial)
    val reasons = work.map(Functions.hostReasons(_, node.conf))
    val (stock, child) = (node.original.plan, node.children.head)
    // A top-K ends in a projection too, which has no node of Spark's to go back to.
    val standsAlone = stock.children.corresponds(node.children)(_ eq _)
    if (!standsAlone || reasons.exists(_.isEmpty)) None
    else {
      def readsRows = reasons.nonEmpty && !PendingColumns.matterTo(stock, child)
      released(child).orElse(Option.when(readsRows)(asRows(child))).map { input =>
        val restored = stock.withNewChildren(Seq(input))
        if (reasons.nonEmpty) {
          restored.setTagValue(Fallbacks.Reason, reasons.flatten.distinct.mkString(", "))
        }
        restored
      }
    }
  }

  private def isTrivial(expression: Expression): Boolean = expression match {
    case _: BoundReference | _: Literal | IsNotNull(_: BoundReference) => true
    case _ => false
  }

  private def asRows(plan: SparkPlan): SparkPlan =
    if (plan.isInstanceOf[SeracExec]) ColumnarToRowExec(plan) else plan
}
