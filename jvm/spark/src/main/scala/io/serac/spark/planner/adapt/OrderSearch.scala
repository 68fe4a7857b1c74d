package io.serac.spark.planner.adapt

import io.serac.spark.planner.adapt.JoinTree.{Input, Pair}
import io.serac.spark.planner.estimate.JoinSizes

/**
 * Finds the cheapest bushy order that has no cross join, by dynamic programming over sets of
 * inputs.
 *
 * The unit of cost is one row that leaves a join and probes the next. A join builds its smaller
 * side, whose keys then filter the larger side's scan, so rows that find no match cost nothing
 * beyond that scan, which every order pays for.
 */
private[planner] final class OrderSearch(graph: JoinGraph, sizes: JoinSizes) {
  import OrderSearch._

  private val everything: Int = graph.written.inputs
  private val edges: Array[Int] = graph.classes.map(_.inputs).toArray
  private val writtenPairs = pairsOf(graph.written).filter((connected _).tupled)

  /** The best order, if it is clearly better than the written one, or if eager, at all. */
  def betterOrder(isEager: Boolean): Option[JoinTree] = {
    val written = cost(graph.written)
    def toBeat(best: Double) = if (isEager) best else math.max(best * MinGainRatio, best + MinGain)
    search().filter(best => toBeat(best.cost) < written).map(_.tree)
  }

  private def search(): Option[Candidate] = {
    val best = Array.fill(everything + 1)(Option.empty[Candidate])
    for (index <- graph.inputs.indices) {
      best(1 << index) = Some(Candidate(Input(index), sizes.rows(1 << index), 0))
    }
    for (set <- 1 to everything if Integer.bitCount(set) > 1) {
      best(set) = cheapestSplit(set, best)
    }
    best(everything)
  }

  private def cheapestSplit(set: Int, best: Array[Option[Candidate]]): Option[Candidate] = {
    lazy val rows = sizes.rows(set)
    var cheapest = Option.empty[Candidate]
    var part = (set - 1) & set
    while (part > (set ^ part)) {
      if (best(part).isDefined && best(set ^ part).isDefined && mayJoin(part, set ^ part)) {
        val (one, other) = (best(part).get, best(set ^ part).get)
        val total = one.cost + other.cost + joinCost(set, one.rows, other.rows, rows)
        if (cheapest.forall(total < _.cost)) {
          val tree =
            if (one.rows >= other.rows) Pair(one.tree, other.tree) else Pair(other.tree, one.tree)
          cheapest = Some(Candidate(tree, rows, total))
        }
      }
      part = (part - 1) & set
    }
    cheapest
  }

  /**
   * A join on a guess may multiply its rows, so it never runs before the joins that were written
   * ahead of it and may thin them out. Its worst case is then no worse than as written.
   */
  private def mayJoin(one: Int, other: Int): Boolean = {
    def holds(left: Int, right: Int) = (left & ~one) == 0 && (right & ~other) == 0
    connected(one, other) &&
    (!sizes.isGuess(one, other) ||
      writtenPairs.exists { case (left, right) => holds(left, right) || holds(right, left) })
  }

  private def pairsOf(tree: JoinTree): Seq[(Int, Int)] = tree match {
    case _: Input => Nil
    case Pair(left, right) => (left.inputs, right.inputs) +: (pairsOf(left) ++ pairsOf(right))
  }

  private def connected(one: Int, other: Int): Boolean =
    edges.exists(edge => (edge & one) != 0 && (edge & other) != 0)

  private def cost(tree: JoinTree): Double = tree match {
    case _: Input => 0
    case Pair(left, right) =>
      val (leftRows, rightRows) = (sizes.rows(left.inputs), sizes.rows(right.inputs))
      cost(left) + cost(right) + joinCost(tree.inputs, leftRows, rightRows, sizes.rows(tree.inputs))
  }

  private def joinCost(set: Int, leftRows: Double, rightRows: Double, rows: Double): Double = {
    val built = math.min(leftRows, rightRows)
    val matched = math.min(math.max(leftRows, rightRows), rows)
    val shuffled = if (built > MaxBroadcastRows) built + matched else 0
    // Every order produces the final rows, so counting them would only hide a gain.
    val produced = if (set == everything) 0 else rows
    built * BuildCost + shuffled * ShuffleCost + produced
  }
}

private[planner] object OrderSearch {
  private val BuildCost: Double = 4
  private val ShuffleCost: Double = 4
  private val MaxBroadcastRows: Double = 4e6

  /** Estimates are rough, so a new order must win by this factor, and by this many units. */
  private val MinGainRatio: Double = 1.3
  private val MinGain: Double = 1e5

  /** The cheapest known way to join a set of inputs. */
  private final case class Candidate(tree: JoinTree, rows: Double, cost: Double)
}
