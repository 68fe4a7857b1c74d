package io.serac.spark.rules

import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.execution.{SortExec, SparkPlan}
import org.apache.spark.sql.execution.aggregate.{
  BaseAggregateExec, HashAggregateExec, ObjectHashAggregateExec, SortAggregateExec
}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types._

import io.serac.proto.Aggregate.Measure.Function
import io.serac.spark.Settings
import io.serac.spark.expressions.Unsupported
import io.serac.spark.nodes.{Measure, Original, SeracHashAggregateExec, SeracSortExec}

/**
 * Composes SQL's aggregates from the engine's measures. Partial buffers are exactly Spark's, so
 * either half of an aggregate may run on either engine.
 */
private object Aggregates {
  def convert(aggregate: BaseAggregateExec): SparkPlan = aggregate match {
    case _ if aggregate.isStreaming => throw new Unsupported("it keeps a stream's state")
    case _: HashAggregateExec | _: ObjectHashAggregateExec => hashed(aggregate, aggregate.child)
    case _: SortAggregateExec =>
      val unsorted = aggregate.child match {
        case SeracSortExec(_, None, input) => input
        case other => other
      }
      val groups = hashed(aggregate, unsorted)
      val promised = aggregate.outputOrdering
      if (promised.isEmpty) groups else Operators.sorted(SortExec(promised, false, groups), None)
    case _ => throw new Unsupported("the operator is not native")
  }

  private def hashed(aggregate: BaseAggregateExec, child: SparkPlan): SparkPlan = {
    val input = inputOf(aggregate)
    val keys = Operators.bind(aggregate.groupingExpressions, input)
    val keyColumns = keys.zipWithIndex.map { case (key, i) =>
      BoundReference(i, key.dataType, true)
    }
    val composer = new Composer(input, keys.size)
    val calls = aggregate.aggregateExpressions
    val buffers = calls.map(composer.buffers)
    val returnsBuffers = calls.nonEmpty &&
      calls.forall(c => c.mode == Partial || c.mode == PartialMerge)
    val results = if (returnsBuffers) {
      keyColumns ++ buffers.flatten
    } else {
      val values = calls.lazyZip(buffers).map { (call, buffer) =>
        val function = call.aggregateFunction.asInstanceOf[DeclarativeAggregate]
        substitute(Seq(function.evaluateExpression), function.aggBufferAttributes, buffer).head
      }
      val named = aggregate.groupingExpressions.map(_.toAttribute) ++ aggregate.aggregateAttributes
      substitute(aggregate.resultExpressions, named, keyColumns ++ values)
    }
    // Spark asks for no distribution only where a later aggregate merges the groups.
    val partial = aggregate.requiredChildDistributionExpressions.isEmpty &&
      (returnsBuffers || calls.isEmpty)
    SeracHashAggregateExec(
      keys,
      composer.measures,
      results,
      partial,
      child)(new Original(aggregate))
  }

  private def isMerging(call: AggregateExpression) = call.mode == PartialMerge || call.mode == Final

  /** Partial buffers are the child's last columns, whatever ids planning has left them with. */
  private def inputOf(aggregate: BaseAggregateExec): Seq[Attribute] = {
    val merged = aggregate.aggregateExpressions.filter(isMerging)
    val buffers = merged.flatMap(_.aggregateFunction.inputAggBufferAttributes)
    aggregate.child.output.dropRight(buffers.size) ++ buffers
  }

  private def substitute(
      expressions: Seq[Expression],
      names: Seq[Attribute],
      values: Seq[Expression]) =
    Operators.bind(expressions, names).map(_.transformUp { case column: BoundReference =>
      values(column.ordinal)
    })

  /** Collects the distinct measures of one aggregate. Their columns follow the keys. */
  private final class Composer(input: Seq[Attribute], keyCount: Int) {
    private val found = mutable.LinkedHashMap.empty[Expression, (Measure, Int)]

    def measures: Seq[Measure] = found.values.map(_._1).toSeq

    private def column(measure: Measure): Expression = {
      val bound = measure.copy(children = Operators.bind(measure.children, input))
      val (_, index) = found.getOrElseUpdate(bound.canonicalized, (bound, found.size))
      BoundReference(keyCount + index, measure.dataType, measure.nullable)
    }

    private def count(value: Expression*) = column(Measure(Function.COUNT, value, LongType))

    private def sum(value: Expression, total: DataType, ansi: Boolean = false) = {
      val addend = if (total.isInstanceOf[DecimalType] || value.dataType == total) value
      else Cast(value, total)
      column(Measure(Function.SUM, Seq(addend), total, ansi && total == LongType))
    }

    private def nullUnless(condition: Expression, value: Expression) =
      If(condition, value, Literal(null, value.dataType))

    /** Adds partial sums, in which null marks an overflow. */
    private def sumUnlessOverflowed(partial: Expression) =
      nullUnless(EqualTo(count(partial), count()), sum(partial, partial.dataType))

    /** The call's buffer once all rows of a group are in it. */
    def buffers(call: AggregateExpression): Seq[Expression] = {
      val function = call.aggregateFunction
      if (Settings.DisabledFunctions(SQLConf.get).contains(function.prettyName)) {
        throw new Unsupported(
          s"${function.prettyName} is turned off by ${Settings.DisabledFunctions.key}")
      }
      val merging = isMerging(call)
      val filter = call.filter.filter(_ => !merging)
      val values =
        if (merging) function.inputAggBufferAttributes
        else function.children.map(value => filter.fold(value)(nullUnless(_, value)))
      function match {
        case _: Count if merging => Seq(sum(values.head, LongType))
        case _: Count => Seq(countComplete(values))
        case _: Min => Seq(column(Measure(Function.MIN, values, function.dataType)))
        case _: Max => Seq(column(Measure(Function.MAX, values, function.dataType)))
        case total: Sum => sumBuffers(total, values, merging)
        case _: Average if merging =>
          Seq(sumUnlessOverflowed(values.head), sum(values(1), LongType))
        case average: Average => Seq(sum(values.head, average.sumDataType), count(values.head))
        case other => throw new Unsupported(s"the aggregate ${other.prettyName} is not native")
      }
    }

    private def countComplete(values: Seq[Expression]): Expression = values match {
      case Seq(NonNullLiteral(_, _)) => count()
      case Seq(value) => count(value)
      case _ =>
        count(nullUnless(values.map(IsNotNull(_): Expression).reduce(And), Literal.TrueLiteral))
    }

    private def sumBuffers(
        total: Sum,
        values: Seq[Expression],
        merging: Boolean): Seq[Expression] = {
      val value = values.head
      val isEmpty = () => EqualTo(count(value), Literal(0L))
      (total.dataType, total.evalContext.evalMode) match {
        case (_: DecimalType, _) if merging =>
          val allEmpty = column(Measure(Function.MIN, values.tail, BooleanType))
          Seq(sumUnlessOverflowed(value), Coalesce(Seq(allEmpty, Literal.TrueLiteral)))
        case (decimal: DecimalType, _) => Seq(sum(value, decimal), isEmpty())
        case (LongType, EvalMode.TRY) => throw new Unsupported("try_sum of integers is not native")
        case (other, mode) =>
          Seq(nullUnless(Not(isEmpty()), sum(value, other, mode == EvalMode.ANSI)))
      }
    }
  }
}
