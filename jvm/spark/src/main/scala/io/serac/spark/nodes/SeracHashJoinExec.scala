package io.serac.spark.nodes

import scala.collection.compat._

import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.execution.SparkPlan

import io.serac.proto.Join.Kind
import io.serac.spark.stage.{Pipeline, StageBuilder}

/** A hash join. Keys are bound to their own side. A broadcast side is hashed once per executor. */
case class SeracHashJoinExec(
    kind: Kind,
    buildsLeft: Boolean,
    broadcast: Boolean,
    probeKeys: Seq[Expression],
    buildKeys: Seq[Expression],
    condition: Option[Expression],
    left: SparkPlan,
    right: SparkPlan
)(val original: Original)
    extends NativeJoin {

  override def nodeName: String =
    if (broadcast) "SeracBroadcastHashJoin" else "SeracShuffledHashJoin"

  override protected def emitLazily(stage: StageBuilder, columns: Seq[Int]): LazyRows =
    if (broadcast) broadcastJoin(stage, columns, probeKeys, buildKeys)
    else {
      val join = message(stage, columns)
        .addAllProbeKeys(stage.messages(probeKeys))
        .addAllBuildKeys(stage.messages(buildKeys))
      val pipeline = withOwnTables(stage, join) { (probed, built) =>
        require(probed.size == built.size, "a join's sides differ in partition count")
        probed.lazyZip(built).map(_ ++ _)
      }
      joined(stage, pipeline, columns)
    }

  override private[nodes] def emitDry(stage: StageBuilder): Pipeline =
    copy(broadcast = false)(original).emit(stage)

  override protected def withNewChildrenInternal(
      newLeft: SparkPlan,
      newRight: SparkPlan): SparkPlan =
    copy(left = newLeft, right = newRight)(original)
}
