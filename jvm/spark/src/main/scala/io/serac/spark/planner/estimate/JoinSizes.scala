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
   * Whether a key of unknown size lies in a graph with a cycle. Such a key may match many rows with
   * many, and another order could turn what now only filters rows into a join that multiplies them.
   */
  def isRisky: Boolean = {
    val edges = domains.map(_.inputs).distinct.map(Integer.bitCount(_) - 1).sum
    edges >= inputs.size && domains.exists(_.guessed)
  }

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
      limits.filter(_ * MaxSparseness >= span.getOrElse(0.0)).minOption.getOrElse(limits.min)
    Domain(keyClass.inputs, values, span.isEmpty && values > TableStatistics.TinyTableRows)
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

  /** A table that defines an integer key is taken to use at least one value in so many. */
  private val MaxSparseness: Double = 16

  /** The number of values of a class of keys. */
  private final case class Domain(inputs: Int, values: Double, guessed: Boolean)
}
