package io.serac.spark.planner.convert

import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.execution.{SortExec, SparkPlan}
import org.apache.spark.sql.execution.aggregate.{
  BaseAggregateExec, HashAggregateExec, ObjectHashAggregateExec, SortAggregateExec
}

import io.serac.spark.expressions.Unsupported
import io.serac.spark.nodes.{NativeAggregate, Original, SeracHashAggregateExec, SeracSortExec}
import io.serac.spark.planner.Requirements

/**
 * Converts hash and sort aggregates. Partial buffers are exactly Spark's, serialized ones too, so
 * either half of an aggregate may run on either engine.
 */
object Aggregates {

  /** The SQL names of the native aggregates, which are native over windows too. */
  val names: Seq[String] = AggregateFunctions.names

  private[planner] def convert(aggregate: BaseAggregateExec): SparkPlan = aggregate match {
    case _: HashAggregateExec | _: ObjectHashAggregateExec =>
      Sessions.finish(aggregate).getOrElse(hashed(aggregate, aggregate.child))
    case _: SortAggregateExec =>
      val unsorted = aggregate.child match {
        // A sort by more than the keys is the user's, and decides what `first` returns.
        case SeracSortExec(order, None, input)
            if order.size <= aggregate.groupingExpressions.size => input
        case other => other
      }
      val groups = hashed(aggregate, unsorted)
      val promised = aggregate.outputOrdering
      if (promised.isEmpty) groups else Operators.sorted(SortExec(promised, false, groups), None)
    case _ => throw new Unsupported("the operator is not native")
  }

  private def hashed(aggregate: BaseAggregateExec, child: SparkPlan): SparkPlan = {
    val keys = aggregate.groupingExpressions
    hashed(aggregate, child, inputOf(aggregate), keys) { _ =>
      keys.zipWithIndex.map { case (key, i) => BoundReference(i, key.dataType, true) }
    }
  }

  /** Groups a child with the columns `input` by `grouping`. `keyValues` gives Spark's keys. */
  private[convert] def hashed(
      aggregate: BaseAggregateExec,
      child: SparkPlan,
      input: Seq[Attribute],
      grouping: Seq[Expression])(keyValues: NativeAggregates => Seq[Expression]): SparkPlan = {
    val keys = Operators.bind(grouping, input)
    // Only Spark's hash aggregate keeps its sums in rows that check their precision.
    val aggregates =
      new GroupAggregates(input, keys.size, !aggregate.isInstanceOf[HashAggregateExec])
    val calls = aggregate.aggregateExpressions
    val returnsBuffers = calls.nonEmpty &&
      calls.forall(c => c.mode == Partial || c.mode == PartialMerge)
    val values = keyValues(aggregates) ++
      (if (returnsBuffers) calls.flatMap(AggregateFunctions.buffers(_, aggregates))
       else calls.map(AggregateFunctions.result(_, aggregates)))
    val results = if (returnsBuffers) {
      values.zipWithIndex.map { case (value, i) => BoundReference(i, value.dataType, true) }
    } else {
      val named = aggregate.groupingExpressions.map(_.toAttribute) ++ aggregate.aggregateAttributes
      Operators.bind(aggregate.resultExpressions, named.map(_.withNullability(true)))
    }
    // Spark asks for no distribution only where a later aggregate merges the groups.
    // When it flushes depends on free memory, so its rows differ from run to run.
    val partial = aggregate.requiredChildDistributionExpressions.isEmpty &&
      (returnsBuffers || calls.isEmpty) && !Requirements.of(aggregate).sameRows &&
      !startsSessions(aggregate)
    SeracHashAggregateExec(keys, aggregates.all, values, results, partial, child)(
      new Original(aggregate))
  }

  /** A stream counts the late rows of sessions before it has merged them. */
  private def startsSessions(aggregate: BaseAggregateExec): Boolean = aggregate.isStreaming &&
    aggregate.groupingExpressions.exists(_.metadata.contains(SessionWindow.marker))

  /** Partial buffers are the child's last columns, whatever ids planning has left them with. */
  private[convert] def inputOf(aggregate: BaseAggregateExec): Seq[Attribute] = {
    val merged = aggregate.aggregateExpressions.filter(AggregateCall.merges)
    val buffers = merged.flatMap(_.aggregateFunction.inputAggBufferAttributes)
    aggregate.child.output.dropRight(buffers.size) ++ buffers
  }

  /** The distinct aggregate functions of one aggregate. Their columns follow the keys. */
  private final class GroupAggregates(input: Seq[Attribute], keyCount: Int, checksAtEnd: Boolean)
      extends NativeAggregates {
    private val found = mutable.LinkedHashMap.empty[Expression, (NativeAggregate, Int)]

    def all: Seq[NativeAggregate] = found.values.map(_._1).toList

    override def columns(aggregate: NativeAggregate): Seq[Expression] = {
      val bound =
        aggregate.copy(
          children = Operators.bind(aggregate.children, input),
          checksAtEnd = checksAtEnd)
      val next = keyCount + all.map(_.columns).sum
      aggregate.columnsFrom(found.getOrElseUpdate(bound.canonicalized, (bound, next))._2)
    }
  }
}
