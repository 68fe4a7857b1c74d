package io.serac.spark.planner.estimate

import scala.collection.compat._

import io.serac.spark.planner.adapt.{JoinGraph, KeyClass}

/** Estimates the rows in the join of any set of a graph's inputs, whatever their order. */
private[planner] final class JoinSizes(graph: JoinGraph, inputs: IndexedSeq[Estimate]) {
  import JoinSizes._

  private val domains: Seq[Domain] = graph.classes.map(domain)

  private val residualShares: Seq[(Int, Double)] = {
    val joined = Estimate.ofJoin(inputs, inputs.map(_.rows).product)
    graph.residuals.map(residual =>
      (residual.inputs, Selectivity.share(joined, residual.condition)))
  }

  private val correlations: IndexedSeq[IndexedSeq[Double]] =
    inputs.indices.map(input => (0 until input).map(correlation(input, _)))

  /**
   * Whether nothing is known of any key between two sets of inputs, so that their join may match
   * many rows with many.
   */
  def isGuess(one: Int, other: Int): Boolean =
    domains.forall(key => key.guessed || (key.inputs & one) == 0 || (key.inputs & other) == 0)

  def rows(set: Int): Double = {
    val members = inputs.indices.filter(input => (set & (1 << input)) != 0)
    val product = members.map { input =>
      val earlier = members.takeWhile(_ < input).map(correlations(input))
      inputs(input).rows * earlier.maxOption.getOrElse(1.0)
    }.product
    val keyValues = domains.map { domain =>
      math.pow(domain.values, math.max(0, Integer.bitCount(domain.inputs & set) - 1).toDouble)
    }.product
    val kept = residualShares.collect { case (needed, share) if (needed & ~set) == 0 => share }
    math.max(1, product / keyValues * kept.product)
  }

  /**
   * Each key's `distinct` is an upper limit, and the least is normally that of the table that
   * defines the key. A table with far fewer values than the integer bounds span is instead a short
   * list of them, which filters the others.
   */
  private def domain(keyClass: KeyClass): Domain = {
    val columns = keyClass.keys.map(key => inputs(key.input).column(key.expression))
    val span = columns.flatMap(_.span).maxOption
    val limits = columns.map(_.distinct)
    val values =
      limits.filter(
        _ * ColumnEstimate.MaxSparseness >= span.getOrElse(0.0)).minOption.getOrElse(limits.min)
    val isHarmless = keyClass.keys.count(key => inputs(key.input).unfilteredRows > HarmlessRows) < 2
    Domain(keyClass.inputs, values, !isHarmless && !columns.exists(_.isKnown))
  }

  /**
   * By what factor two inputs match more often than if the parts of their key were independent. The
   * whole key has no more values than the smaller input has rows.
   */
  private def correlation(one: Int, other: Int): Double = {
    val both = (1 << one) | (1 << other)
    val parts = domains.filter(domain => (domain.inputs & both) == both).map(_.values)
    val smaller = math.min(inputs(one).unfilteredRows, inputs(other).unfilteredRows)
    if (parts.size < 2) 1 else math.max(1, parts.product / math.max(smaller, parts.max))
  }
}

private[planner] object JoinSizes {

  /** A table of so few rows cannot multiply a join's by much, whatever its keys. */
  private val HarmlessRows: Double = 32

  /** The number of values of a class of keys. */
  private final case class Domain(inputs: Int, values: Double, guessed: Boolean)
}
