package io.serac.spark.planner.convert

import scala.collection.compat._
import scala.reflect.ClassTag

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.catalyst.util.GenericArrayData
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.serac.Version
import org.apache.spark.sql.types._

import io.serac.proto
import io.serac.proto.Aggregate.Call.Function
import io.serac.spark.Settings
import io.serac.spark.expressions.{NestedOrder, Types, Unsupported}
import io.serac.spark.nodes.NativeAggregate
import io.serac.spark.planner.convert.NativeAggregates.{marker, nullUnless}

/** One class of aggregate or window function, with the names that Spark turns into it. */
private[planner] final class NamedRow[A, B](val sqlNames: Seq[String], kind: Class[_])(
    compose: (Expression, A) => B) {
  def covers(function: Expression): Boolean = kind == function.getClass

  def apply(function: Expression, argument: A): B = {
    sqlNames.find(Settings.DisabledFunctions(SQLConf.get)).foreach { name =>
      throw new Unsupported(s"$name is turned off by ${Settings.DisabledFunctions.key}")
    }
    compose(function, argument)
  }
}

/**
 * The one table of native aggregates. A row composes the function's buffer from the engine's,
 * exactly as Spark lays it out. If Spark has no expression for the result, the row composes that
 * too.
 */
private[planner] object AggregateFunctions {
  type Buffer = Seq[Expression]

  private lazy val rows: Seq[NamedRow[AggregateCall, Buffer]] = Seq(
    row[Count]("count", "count_if", "regr_count")((_, call) => count(call)),
    row[Sum]("sum", "try_sum")(total),
    row[Average]("avg", "mean", "try_avg", "regr_avgx", "regr_avgy")(average),
    row[Min]("min", "bool_and", "every")((_, call) => extreme(Function.MIN, call)),
    row[Max]("max", "bool_or", "any", "some")((_, call) => extreme(Function.MAX, call)),
    row[MinBy]("min_by")((_, call) => extremeBy(Function.MIN_BY, Function.MIN, call)),
    row[MaxBy]("max_by")((_, call) => extremeBy(Function.MAX_BY, Function.MAX, call)),
    row[First]("first", "first_value")((f, call) => pick(Function.FIRST, f.ignoreNulls, call)),
    row[Last]("last", "last_value")((f, call) => pick(Function.LAST, f.ignoreNulls, call)),
    row[AnyValue]("any_value")((f, call) => pick(Function.FIRST, f.ignoreNulls, call)),
    row[BitAndAgg]("bit_and")((_, call) => bits(Function.BIT_AND, call)),
    row[BitOrAgg]("bit_or")((_, call) => bits(Function.BIT_OR, call)),
    row[BitXorAgg]("bit_xor")((_, call) => bits(Function.BIT_XOR, call)),
    row[StddevSamp]("stddev", "std", "stddev_samp")(moments),
    row[StddevPop]("stddev_pop")(moments),
    row[VarianceSamp]("variance", "var_samp")(moments),
    row[VariancePop]("var_pop")(moments),
    row[Skewness]("skewness")(moments),
    row[Kurtosis]("kurtosis")(moments),
    row[RegrReplacement]("regr_sxx", "regr_syy")(moments),
    row[CovSample]("covar_samp")(moments),
    row[CovPopulation]("covar_pop")(moments),
    row[Corr]("corr")(moments),
    row[RegrSXY]("regr_sxy")(moments),
    row[RegrR2]("regr_r2")(moments),
    row[RegrSlope]("regr_slope")((_, call) => line(call)),
    row[RegrIntercept]("regr_intercept")((_, call) => line(call)),
    row[CollectList]("collect_list", "array_agg")(HolisticFunctions.list),
    row[CollectSet]("collect_set")(HolisticFunctions.set),
    row[Mode]("mode")(HolisticFunctions.mode),
    row[Percentile]("percentile", "median", "percentile_cont")(HolisticFunctions.percentile),
    row[PercentileDisc]("percentile_disc")(HolisticFunctions.discretePercentile),
    row[ApproximatePercentile](
      "percentile_approx",
      "approx_percentile")(HolisticFunctions.quantiles),
    row[HyperLogLogPlusPlus]("approx_count_distinct")(HolisticFunctions.cardinality),
    row[PivotFirst]("pivot")(pivot)
  ) ++ VersionAggregates.rows

  lazy val names: Seq[String] = rows.flatMap(_.sqlNames)

  /** The call's buffer once all rows of a group are in it. */
  def buffers(call: AggregateExpression, aggregates: NativeAggregates): Seq[Expression] =
    compose(new AggregateCall(call, aggregates, finishes = false))

  def result(call: AggregateExpression, aggregates: NativeAggregates): Expression = {
    val composed = compose(new AggregateCall(call, aggregates, finishes = true))
    call.aggregateFunction match {
      case f: DeclarativeAggregate =>
        NativeAggregates.substitute(Seq(f.evaluateExpression), f.aggBufferAttributes, composed).head
      case _ => composed.head
    }
  }

  private def compose(call: AggregateCall): Buffer = rows.find(_.covers(call.function)) match {
    case Some(row) => row(call.function, call)
    case None => throw new Unsupported(s"the aggregate ${call.function.prettyName} is not native")
  }

  def row[F <: AggregateFunction](sqlNames: String*)(buffer: (F, AggregateCall) => Buffer)(
      implicit tag: ClassTag[F]) =
    new NamedRow[AggregateCall, Buffer](sqlNames, tag.runtimeClass)((function, call) =>
      buffer(function.asInstanceOf[F], call))

  private def count(call: AggregateCall): Buffer =
    Seq(
      if (call.merges) sum(call, call.values.head, LongType)
      else call.aggregates.count(call.values: _*))

  private def sum(
      call: AggregateCall,
      value: Expression,
      total: DataType,
      mode: EvalMode.Value = EvalMode.LEGACY): Expression = {
    val isInterval =
      total.isInstanceOf[YearMonthIntervalType] || total.isInstanceOf[DayTimeIntervalType]
    val isDecimal = total.isInstanceOf[DecimalType]
    val overflow =
      if (isDecimal && call.finishes && mode == EvalMode.ANSI) proto.EvalMode.ANSI
      else if (total != LongType && !isInterval) proto.EvalMode.LEGACY
      else if (mode == EvalMode.TRY) proto.EvalMode.TRY
      else if (mode == EvalMode.ANSI || isInterval) proto.EvalMode.ANSI
      else proto.EvalMode.LEGACY
    val needsCast = (total == LongType || total == DoubleType) && value.dataType != total
    val addend = if (needsCast) Cast(value, total) else value
    call.aggregates.columns(NativeAggregate(Function.SUM, Seq(addend), total, overflow)).head
  }

  /** Adds partial sums, in which null marks an overflow. */
  private def sumUnlessOverflowed(call: AggregateCall, mode: EvalMode.Value): Expression = {
    val partial = call.values.head
    nullUnless(
      EqualTo(call.aggregates.count(partial), call.aggregates.count()),
      sum(call, partial, partial.dataType, mode))
  }

  private def total(function: Sum, call: AggregateCall): Buffer = {
    val mode = Version.modeOf(function)
    val value = call.values.head
    def added = sum(call, value, function.dataType, mode)
    if (function.aggBufferAttributes.size == 1) {
      Seq(nullUnless(call.aggregates.any(value), added))
    } else if (call.merges) {
      val allEmpty = call.aggregates.column(Function.MIN, BooleanType, call.values(1))
      Seq(sumUnlessOverflowed(call, mode), Coalesce(Seq(allEmpty, Literal.TrueLiteral)))
    } else {
      Seq(added, EqualTo(call.aggregates.count(value), Literal(0L)))
    }
  }

  private def average(function: Average, call: AggregateCall): Buffer =
    if (call.merges) {
      Seq(sumUnlessOverflowed(call, function.evalMode), sum(call, call.values(1), LongType))
    } else {
      val value = call.values.head
      Seq(sum(call, value, function.sumDataType, function.evalMode), call.aggregates.count(value))
    }

  private def extreme(function: Function, call: AggregateCall): Buffer =
    Seq(extremeOf(function, call.values.head, call.aggregates))

  private def extremeOf(
      function: Function,
      value: Expression,
      aggregates: NativeAggregates): Expression = {
    val key = Option.when(Types.isPacked(value.dataType))(NestedOrder.key(value))
    aggregates.column(function, value.dataType, value +: key.toSeq: _*)
  }

  private def extremeBy(function: Function, ofKey: Function, call: AggregateCall): Buffer = {
    val (value, key) = (call.values.head, call.values(1))
    val best = call.aggregates.column(function, value.dataType, value, NestedOrder.key(key))
    Seq(
      best,
      if (call.finishes) Literal(null, key.dataType) else extremeOf(ofKey, key, call.aggregates))
  }

  private def pick(function: Function, ignoreNulls: Boolean, call: AggregateCall): Buffer = {
    val value = call.values.head
    val counted =
      if (call.merges) Seq(marker(call.values(1)))
      else if (ignoreNulls) Seq(value)
      else call.filter.map(marker).toSeq
    val picked = call.aggregates.column(function, value.dataType, value +: counted: _*)
    Seq(picked, if (call.finishes) Literal.TrueLiteral else call.aggregates.any(counted: _*))
  }

  private def bits(function: Function, call: AggregateCall): Buffer = {
    val value = call.values.head
    Seq(nullUnless(
      call.aggregates.any(value),
      call.aggregates.column(function, value.dataType, value)))
  }

  /** Spark looks a pivot value up in a Scala map, where floats and binaries equal in other ways. */
  private def pivot(function: PivotFirst, call: AggregateCall): Buffer = {
    val keyType = function.pivotColumn.dataType
    val count = function.pivotColumnValues.size
    if (Types.holds(keyType)(Set[DataType](FloatType, DoubleType, BinaryType))) {
      throw new Unsupported(s"a pivot on ${keyType.simpleString} is not native")
    }
    if (count == 0 || function.aggBufferAttributes.size != count) {
      throw new Unsupported("a pivot needs distinct values")
    }
    def place = {
      val keys = Literal(new GenericArrayData(function.pivotColumnValues), ArrayType(keyType))
      val ofNull = function.pivotColumnValues.indexWhere(_ == null) + 1L
      Coalesce(Seq(ArrayPosition(keys, function.pivotColumn), Literal(ofNull)))
    }
    val arguments = if (call.merges) call.values else Seq(call.values(1), place)
    val valueType = function.valueColumn.dataType
    val columns = call.aggregates.columns(
      NativeAggregate(Function.PIVOT, arguments, valueType, columns = count, merges = call.merges))
    if (call.finishes) Seq(CreateArray(columns)) else columns
  }

  private def moments(function: AggregateFunction, call: AggregateCall): Buffer = {
    val kind = if (function.children.size == 1) Function.MOMENTS else Function.CO_MOMENTS
    momentsOf(kind, call.values, function.aggBufferAttributes.size, call)
  }

  private def momentsOf(kind: Function, values: Seq[Expression], count: Int, call: AggregateCall) =
    call.aggregates.columns(NativeAggregate(
      kind,
      values,
      DoubleType,
      columns = count,
      merges = call.merges))

  /** A regression line of y on x keeps the covariance of x and y, then the variance of x. */
  private def line(call: AggregateCall): Buffer = {
    val values = call.values
    val (pairs, singles) =
      if (call.merges) values.splitAt(4)
      else (values.reverse, Seq(nullUnless(IsNotNull(values.head), values(1))))
    momentsOf(Function.CO_MOMENTS, pairs, 4, call) ++ momentsOf(Function.MOMENTS, singles, 3, call)
  }
}
