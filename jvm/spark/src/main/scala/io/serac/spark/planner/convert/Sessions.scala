package io.serac.spark.planner.convert

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate.{Final, Max, Min}
import org.apache.spark.sql.execution.{ProjectExec, SparkPlan}
import org.apache.spark.sql.execution.aggregate.{
  BaseAggregateExec, MergingSessionsExec, UpdatingSessionsExec
}
import org.apache.spark.sql.execution.window.WindowExec
import org.apache.spark.sql.types.{LongType, StructType}

import io.serac.proto.Aggregate.Call.Function
import io.serac.spark.expressions.Unsupported
import io.serac.spark.nodes._

/**
 * Converts `session_window` outside streams. Once sessions are numbered, an aggregate or a window
 * over that number does the rest, and spills as usual.
 */
private object Sessions {

  def convert(merging: MergingSessionsExec): SparkPlan = {
    requireBatch(merging.isStreaming)
    val window = merging.sessionExpression.toAttribute
    grouped(merging, numbered(merging, merging.groupingExpressions.map(_.toAttribute), window))
  }

  /** Gives each row its session's window, for a distinct aggregate. */
  def convert(updating: UpdatingSessionsExec): SparkPlan = {
    requireBatch(updating.isStreaming)
    val rows = numbered(updating, updating.groupingExpression, updating.sessionExpression)
    val (start, end, number) = addedColumns(rows)
    val whole = SpecifiedWindowFrame(RowFrame, UnboundedPreceding, UnboundedFollowing)
    val ends = Seq(Min(start), Max(end)).map { function =>
      val spec = WindowSpecDefinition(Seq(number), Nil, whole)
      Alias(WindowExpression(function.toAggregateExpression(), spec), function.prettyName)()
    }
    val framed = Windows.convert(WindowExec(ends, Seq(number), Nil, rows))
    val results = rows.output.dropRight(2)
      .updated(rows.window, window(ends.head.toAttribute, ends.last.toAttribute))
    SeracProjectExec(Operators.bind(results, framed.output), framed)(new Original(updating))
  }

  /** The final aggregate over merged sessions has one row for each, so it merges them itself. */
  def finish(aggregate: BaseAggregateExec): Option[SparkPlan] = aggregate.child match {
    case merged @ SeracHashAggregateExec(_, _, _, _, _, rows: SeracSessionsExec)
        if aggregate.aggregateExpressions.forall(_.mode == Final) &&
          aggregate.outputOrdering.isEmpty && hasSameKeys(aggregate, merged.original.plan) =>
      Some(grouped(aggregate, rows))
    case _ => None
  }

  private def hasSameKeys(aggregate: BaseAggregateExec, below: SparkPlan): Boolean = below match {
    case merging: MergingSessionsExec =>
      aggregate.groupingExpressions.corresponds(merging.groupingExpressions)(_ semanticEquals _)
    case _ => false
  }

  private def requireBatch(isStreaming: Boolean): Unit =
    if (isStreaming) throw new Unsupported("it keeps a stream's state")

  private def numbered(
      plan: SparkPlan,
      grouping: Seq[Attribute],
      window: Attribute): SeracSessionsExec = {
    val child = plan.children.head
    val keys = Operators.bind(grouping.filterNot(window.semanticEquals), child.output)
    val input = child match {
      // A sort by more than the keys is the user's, and decides what `first` returns.
      case SeracSortExec(order, None, unsorted) if order.size <= grouping.size => unsorted
      case sorted => sorted
    }
    val place = child.output.indexWhere(window.semanticEquals)
    val time = window.dataType.asInstanceOf[StructType].head.dataType
    val output = child.output.updated(place, AttributeReference("start", time)()) ++
      Seq(AttributeReference("end", time)(), AttributeReference("session", LongType)())
    SeracSessionsExec(keys, place, sorts = !input.eq(child), input)(
      new Original(ProjectExec(output, input), plan))
  }

  private def addedColumns(rows: SeracSessionsExec): (Attribute, Attribute, Attribute) =
    (rows.output(rows.window), rows.output.init.last, rows.output.last)

  private def window(start: Expression, end: Expression): Expression =
    CreateNamedStruct(Seq(Literal("start"), start, Literal("end"), end))

  private def grouped(aggregate: BaseAggregateExec, rows: SeracSessionsExec): SparkPlan = {
    val (start, end, number) = addedColumns(rows)
    val columns = Aggregates.inputOf(aggregate)
    val input = columns.updated(rows.window, start) ++ Seq(end, number)
    Aggregates.hashed(aggregate, rows, input, Seq(number)) { aggregates =>
      def first(column: Expression) = aggregates.column(Function.FIRST, column.dataType, column)
      aggregate.groupingExpressions.map { key =>
        if (!key.semanticEquals(columns(rows.window))) first(key)
        else window(first(start), aggregates.column(Function.MAX, end.dataType, end))
      }
    }
  }
}
