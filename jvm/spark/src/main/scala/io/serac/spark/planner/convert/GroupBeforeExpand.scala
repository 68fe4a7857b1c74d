package io.serac.spark.planner.convert

import scala.collection.compat._

import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression, Literal}
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.execution.{ExpandExec, SparkPlan}
import org.apache.spark.sql.execution.aggregate.HashAggregateExec

import io.serac.spark.nodes.SeracExpandExec
import io.serac.spark.planner.Requirements

/**
 * Spark copies every row for each grouping set, and then aggregates. Where one set has the keys of
 * all the others, as in ROLLUP and CUBE, this aggregates by that set and copies only its groups.
 */
private[planner] object GroupBeforeExpand {

  /** The native form of a partial aggregate, if it is over such an expansion. */
  def convert(aggregate: HashAggregateExec): Option[SparkPlan] = aggregate.child match {
    case native: SeracExpandExec
        if aggregate.requiredChildDistributionExpressions.isEmpty &&
          !Requirements.of(aggregate).sameRows =>
      native.original.plan match {
        case expand: ExpandExec => regrouped(aggregate, expand.copy(child = native.child))
        case _ => None
      }
    case _ => None
  }

  private def regrouped(aggregate: HashAggregateExec, expand: ExpandExec): Option[SparkPlan] = {
    val calls = aggregate.aggregateExpressions
    val columns = expand.output.zip(expand.projections.transpose)
    val unchanged = columns.collect {
      case (column, values) if values.forall(column.semanticEquals) => column.exprId
    }
    val (keyColumns, keyValues) = columns.filter { case (column, _) =>
      aggregate.groupingExpressions.exists(_.references.contains(column))
    }.unzip
    val sets = keyValues.transpose
    val keys = sets.flatten.collect { case key: Attribute => key }.distinctBy(_.exprId)
    val applies = keys.nonEmpty && sets.flatten.forall(isColumnOrLiteral) &&
      sets.exists(set => keys.forall(key => set.exists(key.semanticEquals))) &&
      calls.forall(call =>
        ignoresOrder(call) && call.references.forall(unchanged contains _.exprId))
    Option.when(applies) {
      val buffers = calls.flatMap(_.aggregateFunction.inputAggBufferAttributes)
      val groups = Aggregates.convert(aggregate.copy(
        groupingExpressions = keys,
        resultExpressions = keys ++ buffers,
        child = expand.child))
      val copies =
        Generators.convert(ExpandExec(sets.map(_ ++ buffers), keyColumns ++ buffers, groups))
      Aggregates.convert(aggregate.copy(
        aggregateExpressions = calls.map(_.copy(mode = PartialMerge, filter = None)),
        initialInputBufferOffset = keyColumns.size,
        child = copies))
    }
  }

  private def isColumnOrLiteral(value: Expression): Boolean =
    value.isInstanceOf[Attribute] || value.isInstanceOf[Literal]

  private def ignoresOrder(call: AggregateExpression): Boolean = call.aggregateFunction match {
    case _: Count | _: Sum | _: Average | _: Min | _: Max =>
      call.mode == Partial && call.deterministic
    case _ => false
  }
}
