package io.serac.spark.planner.convert

import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.catalyst.optimizer.{BuildLeft, BuildRight, BuildSide}
import org.apache.spark.sql.catalyst.plans._
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.joins._
import org.apache.spark.sql.serac.Version

import io.serac.proto.Join.Kind
import io.serac.spark.expressions.Unsupported
import io.serac.spark.nodes._
import io.serac.spark.planner.Requirements
import io.serac.spark.planner.estimate.Size

/** Converts joins. */
private[planner] object Joins {

  /** Matches a join of Spark's that broadcasts a side, and gives that side and then the other. */
  object Broadcasting {
    def unapply(plan: SparkPlan): Option[(SparkPlan, SparkPlan)] = plan match {
      case join: BroadcastHashJoinExec => Some(sides(join, join.buildSide))
      case join: BroadcastNestedLoopJoinExec => Some(sides(join, join.buildSide))
      case _ => None
    }
  }

  def convert(join: BroadcastHashJoinExec): SparkPlan = {
    val kind =
      if (join.isNullAwareAntiJoin) Kind.NULL_AWARE_ANTI else kindOf(join.joinType, join.buildSide)
    hashed(join, kind, broadcast = true, join)
  }

  /**
   * Builds the smaller side, also the left of a semi or anti join, which Spark never does. A hash
   * join promises its probe side's order, so one that has an order stays as it is.
   */
  def convert(join: ShuffledHashJoinExec): SparkPlan = {
    val isFixed = join.outputOrdering.nonEmpty || Version.isSingle(join.joinType) ||
      Requirements.of(join).firstRows
    val chosen = if (isFixed) join else join.copy(buildSide = smallerSide(join))
    hashed(chosen, kindOf(join.joinType, chosen.buildSide), broadcast = false, join)
  }

  /** Probing with the sorted side keeps the promised order. The other side needs no sort. */
  def convert(merge: SortMergeJoinExec): SparkPlan = {
    val planned = asHashJoin(merge)
    val (build, _) = sides(planned, planned.buildSide)
    val join = planned.mapChildren {
      case sort: SeracSortExec if sort.eq(build) && sort.limit.isEmpty => sort.child
      case other => other
    }
    val kind = kindOf(merge.joinType, planned.buildSide)
    hashed(join.asInstanceOf[HashJoin], kind, broadcast = false, merge)
  }

  def convert(join: BroadcastNestedLoopJoinExec): SparkPlan = SeracBroadcastNestedLoopJoinExec(
    kindOf(join.joinType, join.buildSide),
    join.buildSide == BuildLeft,
    boundCondition(join, join.buildSide),
    join.left,
    join.right)(new Original(join))

  def convert(join: CartesianProductExec): SparkPlan = {
    val side = smallerSide(join)
    val condition = boundCondition(join, side)
    SeracCartesianProductExec(side == BuildLeft, condition, join.left, join.right)(
      new Original(join))
  }

  /** The same join, which builds the side whose order a merge join does not promise. */
  def asHashJoin(merge: SortMergeJoinExec): ShuffledHashJoinExec = {
    import merge.{condition, joinType, left, leftKeys, right, rightKeys}
    val side = if (joinType == RightOuter) BuildLeft else BuildRight
    ShuffledHashJoinExec(leftKeys, rightKeys, joinType, side, condition, left, right)
  }

  def asBroadcast(join: ShuffledHashJoinExec, buildsLeft: Boolean): BroadcastHashJoinExec = {
    import join.{condition, joinType, left, leftKeys, right, rightKeys}
    val side = if (buildsLeft) BuildLeft else BuildRight
    BroadcastHashJoinExec(leftKeys, rightKeys, joinType, side, condition, left, right)
  }

  /** Whether every task can be given all of one side. */
  def canBroadcast(joinType: JoinType, left: Boolean): Boolean = joinType match {
    case _: InnerLike => true
    case RightOuter => left
    case LeftOuter | LeftExistence(_) => !left
    case _ => false
  }

  /** Whether one side's rows without a match can be dropped before the join. */
  def dropsUnmatched(joinType: JoinType, left: Boolean): Boolean =
    joinType == LeftSemi || canBroadcast(joinType, left)

  /** Throws [[Unsupported]] for a type of join that the engine lacks. */
  def kindOf(joinType: JoinType, side: BuildSide): Kind = {
    val buildsLeft = side == BuildLeft
    joinType match {
      case _: InnerLike => Kind.INNER
      case LeftOuter => if (buildsLeft) Kind.BUILD_OUTER else Kind.PROBE_OUTER
      case RightOuter => if (buildsLeft) Kind.PROBE_OUTER else Kind.BUILD_OUTER
      case FullOuter => Kind.FULL_OUTER
      case LeftSemi => if (buildsLeft) Kind.BUILD_SEMI else Kind.PROBE_SEMI
      case LeftAnti => if (buildsLeft) Kind.BUILD_ANTI else Kind.PROBE_ANTI
      case _: ExistenceJoin => if (buildsLeft) Kind.BUILD_EXISTENCE else Kind.PROBE_EXISTENCE
      case _ if Version.isSingle(joinType) && !buildsLeft => Kind.PROBE_SINGLE
      case other =>
        throw new Unsupported(s"a ${other.sql} join is not native")
    }
  }

  /** The build side, then the probe side. */
  private def sides(join: BaseJoinExec, side: BuildSide): (SparkPlan, SparkPlan) =
    if (side == BuildLeft) (join.left, join.right) else (join.right, join.left)

  private def smallerSide(join: BaseJoinExec): BuildSide =
    if (Size.of(join.left).bytes < Size.of(join.right).bytes) BuildLeft else BuildRight

  private def boundCondition(join: BaseJoinExec, side: BuildSide): Option[Expression] = {
    val (build, probe) = sides(join, side)
    Operators.bind(join.condition.toSeq, probe.output ++ build.output).headOption
  }

  private def hashed(join: HashJoin, kind: Kind, broadcast: Boolean, planned: SparkPlan) = {
    val buildsLeft = join.buildSide == BuildLeft
    val leftKeys = Operators.bind(join.leftKeys, join.left.output)
    val rightKeys = Operators.bind(join.rightKeys, join.right.output)
    val (probeKeys, buildKeys) = if (buildsLeft) (rightKeys, leftKeys) else (leftKeys, rightKeys)
    SeracHashJoinExec(
      kind,
      buildsLeft,
      broadcast,
      probeKeys,
      buildKeys,
      boundCondition(join, join.buildSide),
      join.left,
      join.right)(new Original(planned, join))
  }
}
