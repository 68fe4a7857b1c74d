package io.serac.spark.planner.convert

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.catalyst.util.{ArrayData, HyperLogLogPlusPlusHelper}
import org.apache.spark.sql.serac.Version
import org.apache.spark.sql.types._

import io.serac.proto.Aggregate.Call.Function
import io.serac.spark.expressions.{Types, Unsupported}
import io.serac.spark.nodes.{NativeAggregate, HolisticOptions}

/** Composes the aggregates that Spark writes as code: one native one gives buffer or result. */
private[planner] object HolisticFunctions {

  /** More would make a buffer of thousands of columns. Enough for a deviation of 1%. */
  private val MaxIndexBits = 14

  /** A set's order follows its values' hashes, and a decimal this short hashes as a double. */
  private val DoubleDigits = 15

  def list(function: CollectList, call: AggregateCall): Seq[Expression] =
    columns(Function.LIST, call, function.dataType, HolisticOptions(function.child.dataType))

  /** A list of something other than the function's first argument. */
  def listOf(item: Expression, call: AggregateCall): Expression = {
    val options = HolisticOptions(item.dataType)
    columns(Function.LIST, call, ArrayType(item.dataType, false), options, Some(item)).head
  }

  def set(function: CollectSet, call: AggregateCall): Seq[Expression] = {
    Version.whyNotSets.foreach(reason => throw new Unsupported(reason))
    function.child.dataType match {
      case BinaryType => throw new Unsupported("collect_set of binary values is not native")
      case decimal: DecimalType if decimal.precision > DoubleDigits =>
        throw new Unsupported(s"collect_set of decimals of over $DoubleDigits digits is not native")
      case _ => ()
    }
    columns(Function.SET, call, function.dataType, HolisticOptions(function.child.dataType))
  }

  def mode(function: Mode, call: AggregateCall): Seq[Expression] = {
    val valueType = function.child.dataType
    if (Types.isPacked(valueType)) throw new Unsupported("mode of nested values is not native")
    val greatest = Version.prefersGreatest(function)
    val options =
      HolisticOptions(valueType, descending = greatest.contains(true), ordered = greatest.nonEmpty)
    columns(Function.MODE, call, valueType, options)
  }

  def percentile(function: Percentile, call: AggregateCall): Seq[Expression] = {
    val frequency = function.frequencyExpression
    if (!frequency.foldable || frequency.eval() != 1L) {
      throw new Unsupported("percentile with frequencies is not native")
    }
    val options =
      HolisticOptions(
        function.child.dataType,
        shares(function.percentageExpression),
        function.reverse)
    columns(Function.PERCENTILE, call, function.dataType, options)
  }

  def discretePercentile(function: PercentileDisc, call: AggregateCall): Seq[Expression] = {
    if (function.legacyCalculation) throw new Unsupported("legacy percentile_disc is not native")
    val options =
      HolisticOptions(
        function.child.dataType,
        shares(function.percentageExpression),
        function.reverse)
    columns(Function.PERCENTILE_DISC, call, function.dataType, options)
  }

  def quantiles(function: ApproximatePercentile, call: AggregateCall): Seq[Expression] = {
    val accuracy = function.accuracyExpression.eval().asInstanceOf[Number].longValue
    val options = HolisticOptions(
      function.child.dataType,
      shares(function.percentageExpression),
      relativeError = 1.0 / accuracy)
    val computed = function.dataType match {
      case _: DecimalType => DoubleType
      case ArrayType(_: DecimalType, containsNull) => ArrayType(DoubleType, containsNull)
      case other => other
    }
    val result = columns(Function.QUANTILES, call, computed, options)
    if (!call.finishes || computed == function.dataType) result
    else result.map(Cast(_, function.dataType, None, EvalMode.LEGACY))
  }

  def cardinality(function: HyperLogLogPlusPlus, call: AggregateCall): Seq[Expression] = {
    val words = function.aggBufferAttributes.size
    val bits = (4 to MaxIndexBits)
      .find(bits => (1 << bits) / HyperLogLogPlusPlusHelper.REGISTERS_PER_WORD + 1 == words)
      .getOrElse(throw new Unsupported("approx_count_distinct to within under 1% is not native"))
    val tables = HyperLogLogPlusPlusHelper.THRESHOLDS(bits - 4) +:
      (HyperLogLogPlusPlusHelper.RAW_ESTIMATE_DATA(bits - 4) ++
        HyperLogLogPlusPlusHelper.BIAS_DATA(bits - 4)).toSeq
    val arguments =
      if (call.merges) call.values
      else call.values.map(value =>
        NativeAggregates.nullUnless(IsNotNull(value), new XxHash64(Seq(value))))
    call.aggregates.columns(
      NativeAggregate(
        Function.CARDINALITY,
        arguments,
        LongType,
        columns = if (call.finishes) 1 else words,
        merges = call.merges,
        finishes = call.finishes,
        options =
          Some(HolisticOptions(LongType, if (call.finishes) tables else Nil, indexBits = bits))
      ))
  }

  private def shares(percentages: Expression): Seq[Double] = percentages.eval() match {
    case share: Double => Seq(share)
    case several: ArrayData if several.numElements() > 0 => several.toDoubleArray().toSeq
    case _ => throw new Unsupported("a percentile needs a percentage")
  }

  private def columns(
      function: Function,
      call: AggregateCall,
      result: DataType,
      of: HolisticOptions,
      item: Option[Expression] = None) = {
    Types.toProto(of.valueType): Unit // so that the merging half is refused when the other is
    call.aggregates.columns(
      NativeAggregate(
        function,
        item.filter(_ => !call.merges).fold(call.values.take(1))(one => Seq(call.filtered(one))),
        if (call.finishes) result else BinaryType,
        merges = call.merges,
        finishes = call.finishes,
        options = Some(of)
      ))
  }
}
