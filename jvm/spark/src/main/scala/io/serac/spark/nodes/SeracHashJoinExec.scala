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

  override protected def emitColumns(stage: StageBuilder, columns: Seq[Int]): Pipeline = {
    val join = message(stage, columns).addAllProbeKeys(stage.messages(probeKeys))
    val joined =
      if (broadcast) withSharedTable(stage, join, SeracExec.pipeline(stage, probe), buildKeys)
      else {
        withOwnTables(stage, join.addAllBuildKeys(stage.messages(buildKeys))) { (probed, built) =>
          require(probed.size == built.size, "a join's sides differ in partition count")
          probed.lazyZip(built).map(_ ++ _)
        }
      }
    joined.metered(stage.newSlot(metrics))
  }

  override protected def withNewChildrenInternal(
      newLeft: SparkPlan,
      newRight: SparkPlan): SparkPlan =
    copy(left = newLeft, right = newRight)(original)
}
