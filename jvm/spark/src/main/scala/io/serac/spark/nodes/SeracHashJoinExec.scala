package io.serac.spark.nodes

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.execution.{BinaryExecNode, SparkPlan}

import io.serac.proto
import io.serac.proto.Join.Kind
import io.serac.spark.stage.{Pipeline, StageBuilder}

/**
 * A hash join. Keys are bound to their own side, and the condition to the probe side followed by
 * the build side. A broadcast build side is hashed once per executor.
 */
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
    extends BinaryExecNode
    with Replacement {

  override def nodeName: String =
    if (broadcast) "SeracBroadcastHashJoin" else "SeracShuffledHashJoin"

  private def probe = if (buildsLeft) right else left
  private def build = if (buildsLeft) left else right

  /** Where an output column lies among the probe side's columns and then the build side's. */
  private def position(column: Int): Int =
    if (!buildsLeft) column
    else if (column < left.output.size) column + right.output.size
    else column - left.output.size

  override protected def emit(stage: StageBuilder): Pipeline = emitColumns(stage, output.indices)

  override protected def emitColumns(stage: StageBuilder, columns: Seq[Int]): Pipeline = {
    val join = proto.Join
      .newBuilder()
      .setKind(kind)
      .addAllProbeKeys(stage.messages(probeKeys))
      .addAllOutput(columns.map(column => Int.box(position(column))).asJava)
    condition.foreach(bound => join.setCondition(stage.serializer(bound, Nil)))
    val probed = SeracExec.pipeline(stage, probe)
    val node = proto.Node.newBuilder().addChildren(probed.root)
    val tasks = if (broadcast) {
      val blocks = NativeExchange.behind(build).get.blocks
      join.setShared(stage.share(
        proto.SharedBuild.Kind.JOIN_TABLE,
        blocks,
        build.output,
        buildKeys))
      probed.tasks
    } else {
      val built = SeracExec.pipeline(stage, build)
      join.addAllBuildKeys(stage.messages(buildKeys))
      node.addChildren(built.root)
      require(probed.tasks.size == built.tasks.size, "a join's sides differ in partition count")
      probed.tasks.lazyZip(built.tasks).map(_ ++ _)
    }
    Pipeline(node.setJoin(join).build(), tasks).metered(stage.newSlot(metrics))
  }

  override protected def withNewChildrenInternal(
      newLeft: SparkPlan,
      newRight: SparkPlan): SparkPlan =
    copy(left = newLeft, right = newRight)(original)
}
