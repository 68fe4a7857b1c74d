package io.serac.spark.planner.adapt

import scala.collection.compat._

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression}
import org.apache.spark.sql.catalyst.optimizer.BuildLeft
import org.apache.spark.sql.catalyst.plans.physical.{
  BroadcastPartitioning, ClusteredDistribution, HashPartitioning
}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.adaptive.{ExchangeQueryStageExec, QueryStageExec}
import org.apache.spark.sql.execution.exchange.{Exchange, ShuffleExchangeExec}
import org.apache.spark.sql.execution.joins.{BroadcastHashJoinExec, HashJoin, ShuffledHashJoinExec}
import org.apache.spark.sql.types.{DecimalType, DoubleType, FloatType}

import io.serac.spark.Settings
import io.serac.spark.expressions.Types
import io.serac.spark.nodes.{
  HeldExchangeExec, KeyFilter, SeracInlineBroadcastExec, SeracScanExec, SeracStageBroadcastExec,
  SeracTaskBroadcastExec
}
import io.serac.spark.planner.Plans
import io.serac.spark.planner.convert.{Joins, Merges, Operators}
import io.serac.spark.planner.estimate.{BroadcastPolicy, Size}

/**
 * Spark starts both sides of a join at once. This rule holds the large side back until the small
 * one has run. Then [[ShareFinishedSides]] may spare the large side its shuffle, and this rule puts
 * the small side's keys into the large side's scans as a filter.
 */
final class BuildFirst(session: SparkSession) extends Optimization[SparkPlan] {
  import BuildFirst._

  override protected def optimize(plan: SparkPlan): SparkPlan =
    if (!Plans.hasNativeScan(plan)) plan
    else {
      val arranged = new Pass(plan).arrange(plan)
      arranged.foreach {
        case exchange: Exchange => exchange.setTagValue(Size.Guess, Size.of(exchange))
        case _ =>
      }
      arranged
    }

  private final class Pass(root: SparkPlan) {
    private val policy = new BroadcastPolicy(session)
    private val holds = Settings.BuildFirst(conf)
    private val filters = Settings.RuntimeFilters(conf)

    /** Partition pruning survives only if a broadcast side equals a copy that is planned apart. */
    private val mayChangeBroadcasts = !Plans.awaitsPruning(root)
    private val path = new KeyPath(mayChangeBroadcasts)

    def arrange(plan: SparkPlan): SparkPlan = plan match {
      case join @ Joins.Broadcasting(_: SeracInlineBroadcastExec, _)
          if join.isInstanceOf[HashJoin] =>
        arrangeInline(join.asInstanceOf[HashJoin])
      case join: BroadcastHashJoinExec if !mayChangeBroadcasts =>
        val buildsLeft = join.buildSide == BuildLeft
        val sides = Sides(arrangeJoin(join), buildsLeft)
        sides.replaced(sides.small, arrange(sides.large))
      case join: HashJoin => arrangeJoin(join).mapChildren(arrange)
      case _ => plan.mapChildren(arrange)
    }

    /** A filter holds a copy of its source, which must therefore have all its own filters first. */
    private def arrangeInline(join: HashJoin): HashJoin = {
      val buildsLeft = join.buildSide == BuildLeft
      val filtered = Sides(attachFilters(Sides(join, !buildsLeft)), buildsLeft)
      val settled = Sides(filtered.replaced(arrange(filtered.small), filtered.large), buildsLeft)
      val sides = Sides(attachFilters(settled, settled.small), buildsLeft)
      sides.replaced(sides.small, arrange(sides.large))
    }

    private def arrangeJoin(join: HashJoin): HashJoin =
      Seq(true, false).foldLeft(hold(join))((current, left) => attachFilters(Sides(current, left)))

    /** Rewrites the large side's scans that the small side's keys would thin out. */
    private def rewriteTargets(sides: Sides, size: Size, large: SparkPlan)(
        atScan: (SeracScanExec, Int, Expression) => SparkPlan,
        onPath: SparkPlan => SparkPlan
    ): Option[SparkPlan] =
      if (!filters || !sides.dropsUnmatchedLarge) None
      else {
        sides.keyPairs.foldLeft(Option.empty[SparkPlan]) { case (done, (smallKey, largeKey)) =>
          def wanted(scan: SeracScanExec, column: Int) =
            Option.when(isFilterable(smallKey) && size.rows * MinRowsPerKey <= scan.scan.rows)(
              atScan(scan, column, smallKey)
            )
          path.rewrite(done.getOrElse(large), largeKey)(wanted, onPath).orElse(done)
        }
      }

    private def attachFilters(sides: Sides): HashJoin =
      finishedStage(sides.small).fold(sides.join)(attachFilters(sides, _))

    private def attachFilters(sides: Sides, source: SparkPlan): HashJoin = {
      def attach(scan: SeracScanExec, column: Int, key: Expression) = {
        val filter = new KeyFilter(column, source, Operators.bind(Seq(key), source.output).head)
        val filtered = scan.copy(keyFilters = (scan.keyFilters :+ filter).distinct)
        filtered.copyTagsFrom(scan)
        filtered
      }
      val size = Size.of(source)
      val isAtHand = sides.small.outputPartitioning.isInstanceOf[BroadcastPartitioning]
      val isWorthwhile = size.bytes <= policy.sourceBytes &&
        (sides.mayThinOut(size) || size.rows <= FewKeys) &&
        (isAtHand || policy.pays(size, Size.of(sides.large)))
      val large =
        if (isWorthwhile) rewriteTargets(sides, size, sides.large)(attach, identity) else None
      large.fold(sides.join)(sides.replaced(sides.small, _))
    }

    private def hold(join: HashJoin): HashJoin = join match {
      case Joins.Broadcasting(_: SeracTaskBroadcastExec, _) => join
      case _ if !holds || join.children.exists(finishedStage(_).isDefined) => join
      case shuffled: ShuffledHashJoinExec =>
        val (left, right) = (Size.of(join.left), Size.of(join.right))
        val sides = Sides(join, left.rows < right.rows)
        val size = if (sides.smallIsLeft) left else right
        val mayBroadcast =
          size.bytes <= GuessMargin * policy.tableBytes &&
            policy.allows(shuffled, sides.smallIsLeft)
        val large = holdTargets(sides, size)
          .orElse(
            Option.when(mayBroadcast && sides.large.isInstanceOf[Exchange])(held(sides.large)))
        val small = large.flatMap(_ => asOwnStage(sides.small, sides.keyPairs.map(_._1)))
        small.flatMap(first => large.map(sides.replaced(first, _))).getOrElse(join)
      case _ =>
        val sides = Sides(join, join.buildSide == BuildLeft)
        holdTargets(sides, Size.of(sides.small)).fold(join)(sides.replaced(sides.small, _))
    }

    private def holdTargets(sides: Sides, size: Size): Option[SparkPlan] =
      if (!sides.mayThinOut(size) || !(sides.isMerge || Plans.hasNativeScan(sides.small))) None
      else rewriteTargets(sides, size, sides.large)((scan, _, _) => scan, held)
  }
}

private object BuildFirst {

  /** A side that has kept more of its rows than this is unlikely to filter much. */
  private val MaxSelectivity = 0.7

  /** So few keys make a filter that is cheap enough to try anyway, though not to wait for. */
  private val FewKeys = 100000

  /** A filter is built only for a scan with this many rows for each of its keys. */
  private val MinRowsPerKey = 2

  /** A side is tried if its guessed size is within this factor of what can be broadcast. */
  private val GuessMargin = 8.0

  /** A join, seen from the side that is to run first. */
  private final case class Sides(join: HashJoin, smallIsLeft: Boolean) {
    def small: SparkPlan = if (smallIsLeft) join.left else join.right
    def large: SparkPlan = if (smallIsLeft) join.right else join.left

    def keyPairs: Seq[(Expression, Expression)] =
      if (smallIsLeft) join.leftKeys.zip(join.rightKeys) else join.rightKeys.zip(join.leftKeys)

    def isMerge: Boolean = Merges.joinsTarget(join)

    /**
     * Whether a small side of this size is likely to lack many of the large side's keys. A query's
     * is taken to have had them all before it was filtered. In a MERGE, a row matches about one.
     */
    def mayThinOut(size: Size): Boolean =
      (if (isMerge) size.rows / Size.of(large).rows else size.selectivity) <= MaxSelectivity

    def dropsUnmatchedLarge: Boolean = join match {
      case broadcast: BroadcastHashJoinExec if broadcast.isNullAwareAntiJoin => false
      case _ => Joins.dropsUnmatched(join.joinType, !smallIsLeft)
    }

    def replaced(small: SparkPlan, large: SparkPlan): HashJoin =
      join.withNewChildren(
        if (smallIsLeft) Seq(small, large) else Seq(large, small)).asInstanceOf[HashJoin]
  }

  private def finishedStage(side: SparkPlan): Option[ExchangeQueryStageExec] = side match {
    case SeracStageBroadcastExec(_, stage) => Plans.Finished.unapply(stage)
    case _ => Plans.Finished.unapply(side)
  }

  private[adapt] def isFilterable(key: Expression): Boolean = key.isInstanceOf[Attribute] &&
    (key.dataType match {
      case FloatType | DoubleType => false
      case decimal: DecimalType => decimal.precision <= 18
      case other => Types.isSupported(other) && !Types.isPacked(other)
    })

  private def held(plan: SparkPlan): SparkPlan = plan match {
    case exchange: Exchange => HeldExchangeExec(exchange.child)(exchange)
    case _ => plan
  }

  /**
   * A side that is already partitioned for its join has no exchange, so its size and its keys would
   * never be known. It is given one, which keeps the partitioning, and waits if the side does.
   */
  private def asOwnStage(side: SparkPlan, keys: Seq[Expression]): Option[SparkPlan] = side match {
    case _: Exchange | _: HeldExchangeExec | _: QueryStageExec => Some(side)
    case _ =>
      Plans.partitionings(side.outputPartitioning).collectFirst {
        case hash: HashPartitioning if hash.satisfies(ClusteredDistribution(keys)) =>
          val exchange = ShuffleExchangeExec(hash, side)
          if (side.exists(_.isInstanceOf[HeldExchangeExec])) held(exchange) else exchange
      }
  }
}
