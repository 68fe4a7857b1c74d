package io.serac.spark.planner

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.QueryPlan
import org.apache.spark.sql.catalyst.plans.logical.{LogicalPlan, Sample}
import org.apache.spark.sql.execution.{SampleExec, SparkPlan}
import org.apache.spark.sql.serac.{PythonCalls, Version}

import io.serac.spark.nodes.{AnyOrder, MergeRowId, Replacement}

/** Knows the operators whose results depend on which partition a row is in, and where in it. */
private[planner] object RowPlacement {

  /** Whether the rows beneath a node must be partitioned as stock partitions them. */
  def mattersTo(node: QueryPlan[_]): Boolean = node match {
    case native: Replacement => mattersTo(native.original.plan)
    case _: Sample | _: SampleExec => true
    case _ if PythonCalls.isBarrier(node) => true // its tasks must all run at once
    case source: SparkPlan if Version.readsStream(source) => true
    case source: LogicalPlan if source.children.isEmpty && source.isStreaming => true
    case _ =>
      !nondeterministic(node).forall(suitsAnyRows) || EarlyStop.dependsOnOrder(node)
  }

  /** Whether it matters to any node of a plan, finished stages included. */
  def mattersIn(plan: QueryPlan[_]): Boolean = plan match {
    case physical: SparkPlan => Plans.contains(physical)(mattersTo)
    case logical: LogicalPlan => logical.exists(mattersTo)
    case _ => false
  }

  /** Whether stock repeats a node's answer from run to run, so that even the rows' order shows. */
  def isRepeatable(node: QueryPlan[_]): Boolean = node match {
    case _: Sample | _: SampleExec => true
    case _ => nondeterministic(node).exists(hasRepeatablePart)
  }

  /** Whether a function has a user's seed, or tells a row's place. */
  def isRepeatable(function: Expression): Boolean = function match {
    case random: Rand => !random.hideSeed
    case random: Randn => !random.hideSeed
    case _: Shuffle | _: SparkPartitionID | _: MonotonicallyIncreasingID => true
    case other => Version.hasUsersSeed(other)
  }

  private def hasRepeatablePart(e: Expression): Boolean =
    !e.isInstanceOf[AnyOrder] && (isRepeatable(e) || e.children.exists(hasRepeatablePart))

  /** Whether no one can tell which rows an expression met, and in which order. */
  private def suitsAnyRows(e: Expression): Boolean = e match {
    case _ if e.deterministic => true
    case _: AnyOrder | _: MergeRowId => true
    case _: ExpressionWithRandomSeed => !isRepeatable(e)
    case _: Nondeterministic | _: UserDefinedExpression => false
    case _ => e.children.exists(!_.deterministic) && e.children.forall(suitsAnyRows)
  }

  /** Whether an expression gives values that must differ from row to row. */
  def isUnique(expression: Expression): Boolean = expression.exists {
    case _: Uuid | _: MonotonicallyIncreasingID => true
    case _ => false
  }

  /** Whether an expression's value follows from a seed and from its row's place in the task. */
  def isRandom(expression: Expression): Boolean =
    expression.exists(_.isInstanceOf[ExpressionWithRandomSeed])

  def asksForFile(node: QueryPlan[_]): Boolean = mentions(node) {
    case _: InputFileName | _: InputFileBlockStart | _: InputFileBlockLength => true
    case _ => false
  }

  /** Every rule asks at every re-plan, so this first asks what a node remembers. */
  def nondeterministic(node: QueryPlan[_]): Seq[Expression] =
    if (node.deterministic) Nil else node.expressions.filterNot(_.deterministic)

  private def mentions(node: QueryPlan[_])(wanted: Expression => Boolean): Boolean =
    nondeterministic(node).exists(_.exists(wanted))
}
