package io.serac.spark.planner.adapt

import org.apache.spark.sql.catalyst.expressions.{Expression, GetArrayItem, Literal}
import org.apache.spark.sql.catalyst.expressions.aggregate.{
  AggregateExpression, Percentile, PercentileBase, PercentileDisc
}
import org.apache.spark.sql.catalyst.plans.logical.{Aggregate, LogicalPlan}
import org.apache.spark.sql.catalyst.trees.TreePattern.AGGREGATE
import org.apache.spark.sql.types.{ArrayType, DoubleType}

/**
 * Makes one call of the exact percentiles that differ only in their share, such as a median and a
 * 99th percentile, so that the values are kept, shuffled and sorted once. A stream's aggregate is
 * left alone, since its buffers are in its checkpoints.
 */
object SharePercentiles extends Optimization[LogicalPlan] {
  override protected def optimize(plan: LogicalPlan): LogicalPlan =
    plan.transformUpWithPruning(_.containsPattern(AGGREGATE)) {
      case aggregate: Aggregate if !aggregate.isStreaming => share(aggregate)
    }

  private def share(aggregate: Aggregate): LogicalPlan = {
    val calls = aggregate.aggregateExpressions.flatMap(_.collect {
      case call: AggregateExpression if call.deterministic && shareOf(call).nonEmpty => call
    })
    val replacements = calls.groupBy(withShares(_, Seq(0)).canonicalized).values.flatMap { alike =>
      val shares = alike.flatMap(shareOf).distinct
      val all = withShares(alike.head, shares)
      alike.filter(_ => shares.size > 1).map { call =>
        call -> GetArrayItem(all, Literal(shares.indexOf(shareOf(call).get)), failOnError = false)
      }
    }.toMap[Expression, Expression]
    if (replacements.isEmpty) aggregate
    else aggregate.transformExpressionsUp {
      case call if replacements.contains(call) => replacements(call)
    }
  }

  private def shareOf(call: AggregateExpression): Option[Double] = call.aggregateFunction match {
    case function @ (_: Percentile | _: PercentileDisc) if function.dataType == DoubleType =>
      Some(function.asInstanceOf[PercentileBase].percentageExpression).collect {
        case Literal(share: Double, _) => share
      }
    case _ => None
  }

  private def withShares(call: AggregateExpression, shares: Seq[Double]): AggregateExpression = {
    val array = Literal.create(shares, ArrayType(DoubleType, containsNull = false))
    call.copy(aggregateFunction = call.aggregateFunction match {
      case function: Percentile => function.copy(percentageExpression = array)
      case function: PercentileDisc => function.copy(percentageExpression = array)
      case other => other
    })
  }
}
