package io.serac.spark.planner.convert

import scala.collection.compat._
import scala.reflect.ClassTag

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate.{
  AggregateExpression, AggregateFunction, Average, CollectSet
}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.window.{Partial, WindowExec, WindowGroupLimitExec}
import org.apache.spark.sql.types.DecimalType

import io.serac.proto.Aggregate.Call.Function
import io.serac.proto.Window.Bound.Kind
import io.serac.proto.Window.Ranking
import io.serac.spark.expressions.{NestedOrder, Types, Unsupported}
import io.serac.spark.nodes._
import io.serac.spark.planner.Requirements

/** Converts windows and their group limits. */
object Windows {

  /** One use of a window function. */
  private final class Use(val window: WindowBuilder, written: WindowFrame) {
    def frame: Frame = window.frame(written.asInstanceOf[SpecifiedWindowFrame])
  }

  /** The sum of any partition's values then fits a decimal. */
  private val MaxAveragedDigits = 28

  private val rankings: Seq[NamedRow[Unit, Ranked]] = Seq(
    row("row_number")((_: RowNumber, _: Unit) => Ranked(Ranking.ROW_NUMBER)),
    row("rank")((_: Rank, _: Unit) => Ranked(Ranking.RANK)),
    row("dense_rank")((_: DenseRank, _: Unit) => Ranked(Ranking.DENSE_RANK)),
    row("percent_rank")((_: PercentRank, _: Unit) => Ranked(Ranking.PERCENT_RANK)),
    row("cume_dist")((_: CumeDist, _: Unit) => Ranked(Ranking.CUME_DIST)),
    row("ntile")((f: NTile, _: Unit) => Ranked(Ranking.NTILE, integer(f.buckets)))
  )

  private val offsets: Seq[NamedRow[Use, Expression]] = Seq(
    row("lag")((f: Lag, use: Use) => shifted(f, use.window)),
    row("lead")((f: Lead, use: Use) => shifted(f, use.window)),
    row("nth_value")((f: NthValue, use: Use) =>
      nth(Function.FIRST, f, use.window.over(use.frame, integer(f.offset))))
  )

  /** The SQL names of the native functions that only windows have. */
  val names: Seq[String] = rankings.flatMap(_.sqlNames) ++ offsets.flatMap(_.sqlNames)

  private[planner] def convert(plan: SparkPlan): SparkPlan = plan match {
    case window: WindowExec => convertWindow(window)
    case limit: WindowGroupLimitExec =>
      val input = limit.child.output
      SeracWindowGroupLimitExec(
        keys(limit.partitionSpec, input),
        limit.orderSpec.lazyZip(keys(limit.orderSpec.map(_.child), input))
          .map(Partitionings.reordered),
        ranked(limit.rankLikeFunction),
        limit.limit,
        limit.child
      )(new Original(limit))
    case _ => throw new Unsupported("the operator is not native")
  }

  /** The input of a shuffle. The limit after the shuffle drops whatever a partial one leaves. */
  private[planner] def beforeShuffle(rows: SparkPlan): SparkPlan = rows match {
    case limit @ SeracWindowGroupLimitExec(_, _, _, _, SeracSortExec(order, None, input), Seq())
        if isPartial(limit.original.plan) && !Requirements.of(limit).sameRows =>
      val lax = limit.copy(child = input, unsorted = order)(limit.original)
      lax.copyTagsFrom(limit)
      lax
    case _ => rows
  }

  private def isPartial(stock: SparkPlan): Boolean =
    stock.asInstanceOf[WindowGroupLimitExec].mode == Partial

  private def convertWindow(plan: WindowExec): SparkPlan = {
    val input = plan.child.output
    val window = new WindowBuilder(input, plan.orderSpec)
    // The functions' columns come after the inputs, whose number is known only after one pass.
    def results = plan.windowExpression.map(_.transformDown {
      case WindowExpression(function, spec) =>
        valueOf(function, new Use(window, spec.frameSpecification))
    })
    results: Unit
    val bound = Operators.bind(input ++ results, input)
    SeracWindowExec(
      window.inputs,
      keys(plan.partitionSpec, input),
      window.order,
      window.functions,
      bound,
      plan.child)(new Original(plan))
  }

  private def keys(written: Seq[Expression], input: Seq[Attribute]): Seq[Expression] =
    Operators.bind(written, input).map(NestedOrder.key)

  private def valueOf(function: Expression, use: Use): Expression = function match {
    case call: AggregateExpression =>
      requireSameInWindow(call.aggregateFunction)
      AggregateFunctions.result(call, use.window.over(use.frame))
    case _ =>
      offsets.find(_.covers(function)) match {
        case Some(offset) => offset(function, use)
        case None => BoundReference(use.window.add(ranked(function)), function.dataType, false)
      }
  }

  /**
   * In a window, Spark never packs a buffer into a row. So an average's sum can pass 38 digits, and
   * a set's nested values hash in other ways.
   */
  private def requireSameInWindow(function: AggregateFunction): Unit =
    (function, function.children.map(_.dataType)) match {
      case (_: Average, Seq(decimal: DecimalType)) if decimal.precision > MaxAveragedDigits =>
        throw new Unsupported(s"a window's avg of over $MaxAveragedDigits digits is not native")
      case (_: CollectSet, Seq(nested)) if Types.isPacked(nested) =>
        throw new Unsupported("a window's collect_set of nested values is not native")
      case _ => ()
    }

  private def ranked(function: Expression): Ranked = rankings.find(_.covers(function)) match {
    case Some(ranking) => ranking(function, ())
    case None => throw new Unsupported(s"the window function ${function.prettyName} is not native")
  }

  private def nth(
      end: Function,
      function: OffsetWindowFunction,
      aggregates: NativeAggregates): Expression = {
    val value = function.input
    aggregates.column(end, value.dataType, Seq.fill(if (function.ignoreNulls) 2 else 1)(value): _*)
  }

  /** Lag and lead. Ignoring nulls, they count values away from the current row. */
  private def shifted(function: OffsetWindowFunction, window: WindowBuilder): Expression = {
    def rows(offset: Int) = FrameBound(Kind.ROWS, offset)
    val unbounded = FrameBound(Kind.UNBOUNDED)
    val offset = integer(function.offset)
    val default = Some(function.default).filter(d => !d.foldable || d.eval() != null)
    if (offset == 0) {
      function.input
    } else if (function.ignoreNulls) {
      val distance = math.abs(math.max(offset, -Int.MaxValue))
      val value =
        if (offset > 0)
          nth(Function.FIRST, function, window.over(Frame(rows(1), unbounded), distance))
        else nth(Function.LAST, function, window.over(Frame(unbounded, rows(-1)), distance))
      default.fold(value)(other => Coalesce(Seq(value, other)))
    } else {
      val row = window.over(Frame(rows(offset), rows(offset)))
      val value = nth(Function.FIRST, function, row)
      default.fold(value)(If(row.any(), value, _))
    }
  }

  private def integer(constant: Expression): Int = constant.eval().asInstanceOf[Number].intValue

  private def row[F, A, B](sqlName: String)(compose: (F, A) => B)(implicit tag: ClassTag[F]) =
    new NamedRow[A, B](Seq(sqlName), tag.runtimeClass)((function, argument) =>
      compose(function.asInstanceOf[F], argument))
}
