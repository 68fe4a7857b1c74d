package io.serac.spark.planner.convert

import org.apache.spark.sql.catalyst.expressions.{Alias, AttributeSet, NamedExpression}
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.aggregate.HashAggregateExec

import io.serac.spark.expressions.Functions
import io.serac.spark.nodes.{GeneratedCode, JoblessBroadcast, LazyReplacement, SeracExec}
import io.serac.spark.planner.explain.Fallbacks

/**
 * The engine cannot hand a pending column (see [[io.serac.spark.nodes.LazyRows]]) to the JVM. Where
 * a reader that stays in Spark may never use one, its definition goes back into Spark's code too.
 */
private object PendingColumns {

  /** Takes one of Spark's nodes and a converted child of it. */
  def leaveToSpark(reader: SparkPlan, input: SparkPlan): SparkPlan = input match {
    case ColumnarToRowExec(native: LazyReplacement) if matterTo(reader, native) =>
      restored(native).getOrElse(input)
    case _ => input
  }

  /** Whether one of Spark's nodes may drop a row of a native child before using such a column. */
  def matterTo(reader: SparkPlan, input: SparkPlan): Boolean = passed(reader, input).nonEmpty

  private def passed(reader: SparkPlan, input: SparkPlan): AttributeSet = reader match {
    case _: FilterExec | _: ProjectExec | _: BaseLimitExec | _: SampleExec |
        Joins.Broadcasting(_, _) =>
      val columns = pending(input)
      if (columns.isEmpty || !GeneratedCode.covers(reader)) AttributeSet.empty
      else columns -- reader.asInstanceOf[CodegenSupport].usedInputs
    case _ => AttributeSet.empty
  }

  private def pending(plan: SparkPlan): AttributeSet = plan match {
    case native: LazyReplacement =>
      val stock = native.original.plan
      val inherited = AttributeSet.fromAttributeSets(native.children.map(passed(stock, _)))
      def defined(results: Seq[NamedExpression]) = AttributeSet(results.collect {
        case alias: Alias if Functions.canFail(alias) => alias.toAttribute
        case result if result.references.exists(inherited.contains) => result.toAttribute
      })
      val columns = stock match {
        case project: ProjectExec => defined(project.projectList)
        case groups: HashAggregateExec if groups.groupingExpressions.nonEmpty =>
          defined(groups.resultExpressions)
        case filter: FilterExec => inherited -- filter.references
        case _ => inherited
      }
      if (columns.nonEmpty && GeneratedCode.covers(stock)) columns else AttributeSet.empty
    case _ => AttributeSet.empty
  }

  private def restored(native: LazyReplacement): Option[SparkPlan] = {
    val stock = native.original.plan match {
      case groups: HashAggregateExec =>
        val values = groups.groupingExpressions.map(_.toAttribute) ++ groups.aggregateAttributes
        Operators.convert(groups.copy(resultExpressions = values)).toOption.map { aggregate =>
          aggregate.copyTagsFrom(native)
          ProjectExec(groups.resultExpressions, ColumnarToRowExec(aggregate))
        }
      case _ if native.children.exists(_.isInstanceOf[JoblessBroadcast]) => None
      case other =>
        Some(other.withNewChildren(native.children.map {
          case child: SeracExec => leaveToSpark(other, ColumnarToRowExec(child))
          case child => child
        }))
    }
    stock.foreach(_.setTagValue(Fallbacks.Reason, "Spark decides which rows need its columns"))
    stock
  }
}
