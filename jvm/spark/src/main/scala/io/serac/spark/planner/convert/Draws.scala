package io.serac.spark.planner.convert

import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.aggregate._

import io.serac.spark.Settings
import io.serac.spark.nodes.{AnyOrder, Draw, GeneratedCode}
import io.serac.spark.planner.RowPlacement

/**
 * The engine draws ids and random values in an operator of their own, one for every row. This gives
 * each such function a projection of its own, in a plan that Spark could still run.
 */
private object Draws extends PredicateHelper {

  def separate(plan: SparkPlan): SparkPlan = if (plan.deterministic) plan
  else plan.transformUp {
    case project: ProjectExec if Added.unapply(project).isEmpty =>
      val (results, input) = drawnAhead(project.projectList, project.child)
      if (input.eq(project.child)) project else ProjectExec(results, input)
    case filter: FilterExec if draws(filter) => separated(filter)
    case groups: BaseAggregateExec
        if !groups.resultExpressions.forall(_.deterministic) &&
          !RowPlacement.isRepeatable(groups) =>
      withoutResults(groups).fold[SparkPlan](groups) { plain =>
        plain.copyTagsFrom(groups)
        val (results, input) = drawnAhead(groups.resultExpressions, plain)
        ProjectExec(results, input)
      }
  }

  /** A projection that passes its input on, and adds one drawn column. */
  object Added {
    def unapply(project: ProjectExec): Option[Draw] = project.projectList.lastOption.flatMap {
      case Alias(function, _) if project.projectList.init == project.child.output =>
        native(function, project)
      case _ => None
    }
  }

  private def native(function: Expression, node: SparkPlan): Option[Draw] =
    Draw.of(function).filterNot { _ =>
      function.exists(part => Settings.DisabledFunctions(node.conf)(part.prettyName))
    }

  private def draws(node: SparkPlan): Boolean =
    RowPlacement.nondeterministic(node).exists(_.exists(native(_, node).isDefined))

  /** A condition draws only for the rows that have met those before it. */
  private def separated(filter: FilterExec): SparkPlan = {
    val conditions =
      if (GeneratedCode.covers(filter)) Operators.conditionsInOrder(filter)
      else splitConjunctivePredicates(filter.condition)
    val (before, rest) = conditions.span(_.deterministic)
    val kept = before.reduceOption(And).fold(filter.child)(FilterExec(_, filter.child))
    val (tested, input) = drawnAhead(Seq(rest.reduce(And)), kept)
    if (input.eq(kept)) filter else ProjectExec(filter.output, FilterExec(tested.head, input))
  }

  private def drawnAhead[E <: Expression](all: Seq[E], input: SparkPlan): (Seq[E], SparkPlan) = {
    val drawn = mutable.ArrayBuffer.empty[Alias]
    def rewrite(e: Expression, seesEveryRow: Boolean): Expression = e match {
      case _ if e.deterministic => e
      case _: LambdaFunction | _: AnyOrder if native(e, input).isEmpty => e
      case _ if native(e, input).isDefined && (seesEveryRow || maySkipValues(e)) =>
        drawn += Alias(e, "drawn")()
        drawn.last.toAttribute
      case _ =>
        e.withNewChildren(e.children.zipWithIndex.map { case (child, index) =>
          rewrite(child, seesEveryRow && isAlwaysEvaluated(e, index))
        })
    }
    val rewritten = all.toList.map(rewrite(_, seesEveryRow = true).asInstanceOf[E])
    (rewritten, drawn.foldLeft(input)((rows, column) => ProjectExec(rows.output :+ column, rows)))
  }

  /** Whether values may be drawn for rows that never reach a function, with no one the wiser. */
  private def maySkipValues(function: Expression): Boolean = function match {
    case AnyOrder(marked) => RowPlacement.isRandom(marked)
    case _ => function.isInstanceOf[SparkPartitionID] || !RowPlacement.isRepeatable(function)
  }

  private def isAlwaysEvaluated(parent: Expression, child: Int): Boolean = parent match {
    case _: Alias | _: Cast | _: Not | _: Floor | _: Ceil | _: UnaryMathExpression => true
    case _: Concat | _: CreateNamedStruct | _: CreateArray | _: TaggingExpression => true
    case _: And | _: Or | _: If | _: CaseWhen | _: Coalesce => child == 0
    case _: Add | _: Subtract | _: Multiply | _: BinaryComparison =>
      child == 0 || !parent.children.head.nullable
    case _: RoundBase => child == 0
    case _ => false
  }

  private def withoutResults(groups: BaseAggregateExec): Option[SparkPlan] = {
    val values = groups.groupingExpressions.map(_.toAttribute) ++ groups.aggregateAttributes
    Some(groups).collect {
      case hashed: HashAggregateExec => hashed.copy(resultExpressions = values)
      case hashed: ObjectHashAggregateExec => hashed.copy(resultExpressions = values)
      case sorted: SortAggregateExec => sorted.copy(resultExpressions = values)
    }
  }
}
