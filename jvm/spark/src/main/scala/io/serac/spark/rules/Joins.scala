package io.serac.spark.rules

import org.apache.spark.sql.catalyst.optimizer.{BuildLeft, BuildRight}
import org.apache.spark.sql.catalyst.plans._
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.joins.{BroadcastHashJoinExec, HashJoin, ShuffledHashJoinExec}

import io.serac.proto.Join.Kind
import io.serac.spark.expressions.Unsupported
import io.serac.spark.nodes.{Original, SeracHashJoinExec}

/** Converts hash joins. */
private object Joins {
  def convert(join: BroadcastHashJoinExec): SparkPlan = {
    val kind = if (join.isNullAwareAntiJoin) Kind.NULL_AWARE_ANTI else kindOf(join)
    native(join, kind, broadcast = true)
  }

  /**
   * Builds the smaller side, also the left of a semi or anti join, which Spark never does. A hash
   * join promises its probe side's order, so one that has an order stays as it is.
   */
  def convert(join: ShuffledHashJoinExec): SparkPlan = {
    val smaller =
      if (Size.of(join.left).bytes < Size.of(join.right).bytes) BuildLeft else BuildRight
    val chosen = if (join.outputOrdering.isEmpty) join.copy(buildSide = smaller) else join
    native(chosen, kindOf(chosen), broadcast = false, Some(join))
  }

  /** Whether every task can be given all of one side. */
  def canBroadcast(joinType: JoinType, left: Boolean): Boolean = joinType match {
    case _: InnerLike => true
    case RightOuter => left
    case LeftOuter | LeftSemi | LeftAnti => !left
    case _ => false
  }

  /** Whether one side's rows without a match can be dropped before the join. */
  def dropsUnmatched(joinType: JoinType, left: Boolean): Boolean =
    joinType == LeftSemi || canBroadcast(joinType, left)

  private def kindOf(join: HashJoin): Kind = {
    val buildsLeft = join.buildSide == BuildLeft
    join.joinType match {
      case _: InnerLike => Kind.INNER
      case LeftOuter => if (buildsLeft) Kind.BUILD_OUTER else Kind.PROBE_OUTER
      case RightOuter => if (buildsLeft) Kind.PROBE_OUTER else Kind.BUILD_OUTER
      case FullOuter => Kind.FULL_OUTER
      case LeftSemi => if (buildsLeft) Kind.BUILD_SEMI else Kind.PROBE_SEMI
      case LeftAnti => if (buildsLeft) Kind.BUILD_ANTI else Kind.PROBE_ANTI
      case other =>
        throw new Unsupported(s"${other.getClass.getSimpleName.stripSuffix("$")} is not native")
    }
  }

  private def native(
      join: HashJoin,
      kind: Kind,
      broadcast: Boolean,
      planned: Option[SparkPlan] = None
  ): SparkPlan = {
    val buildsLeft = join.buildSide == BuildLeft
    val left = (join.left, Operators.bind(join.leftKeys, join.left.output))
    val right = (join.right, Operators.bind(join.rightKeys, join.right.output))
    val ((probe, probeKeys), (build, buildKeys)) = if (buildsLeft) (right, left) else (left, right)
    val condition = Operators.bind(join.condition.toSeq, probe.output ++ build.output).headOption
    SeracHashJoinExec(
      kind,
      buildsLeft,
      broadcast,
      probeKeys,
      buildKeys,
      condition,
      join.left,
      join.right)(
      new Original(planned.getOrElse(join), join)
    )
  }
}
