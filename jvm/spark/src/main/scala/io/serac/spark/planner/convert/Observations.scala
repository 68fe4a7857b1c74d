package io.serac.spark.planner.convert

import org.apache.spark.sql.catalyst.expressions.aggregate.{AggregateExpression, Partial}
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.aggregate.{HashAggregateExec, ObjectHashAggregateExec}
import org.apache.spark.sql.execution.exchange.Exchange

import io.serac.spark.expressions.Unsupported
import io.serac.spark.nodes.{Observed, SeracCollectMetricsExec, SeracHashAggregateExec}

/** Converts `observe`. */
private object Observations {
  private val MayStopEarly = TreeNodeTag[Unit]("serac.mayStopEarly")

  /** Under a limit, the metrics are of just the rows that Spark pulls, one at a time. */
  def markLimited(plan: SparkPlan, isLimited: Boolean = false): Unit = {
    if (isLimited && plan.isInstanceOf[CollectMetricsExec]) plan.setTagValue(MayStopEarly, ())
    val limitsInputs = plan match {
      case _: LimitExec => true
      case _: Exchange | _: SortExec | _: TakeOrderedAndProjectExec => false
      case _: HashAggregateExec | _: ObjectHashAggregateExec => false
      case _ => isLimited
    }
    plan.children.foreach(markLimited(_, limitsInputs))
  }

  def convert(observe: CollectMetricsExec): SparkPlan = {
    import observe.{child, metricExpressions, name}
    if (observe.getTagValue(MayStopEarly).isDefined) {
      throw new Unsupported("it counts only the rows that a limit asks for")
    }
    val calls = metricExpressions.flatMap(_.collect { case call: AggregateExpression => call })
    val buffers = calls.flatMap(_.aggregateFunction.inputAggBufferAttributes)
    val partial = calls.map(_.copy(mode = Partial))
    val native = Aggregates
      .convert(ObjectHashAggregateExec(None, false, None, Nil, partial, Nil, 0, buffers, child))
      .asInstanceOf[SeracHashAggregateExec]
    val observed = new Observed(calls, native.aggregates, native.values)
    new SeracCollectMetricsExec(name, metricExpressions, child, observed)
  }
}
