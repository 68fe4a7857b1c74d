package io.serac.spark.nodes

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.execution.{BinaryExecNode, SparkPlan}
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.serac.TooManyRows

import io.serac.proto
import io.serac.proto.Join.Kind
import io.serac.spark.stage.{Feed, NodeMetrics, Pipeline, StageBuilder}

/** What all joins have in common. The condition is bound to the probe side, then the build side. */
trait NativeJoin extends BinaryExecNode with Replacement {
  def kind: Kind
  def buildsLeft: Boolean
  def condition: Option[Expression]

  protected final def probe: SparkPlan = if (buildsLeft) right else left
  protected final def build: SparkPlan = if (buildsLeft) left else right

  override lazy val metrics: Map[String, SQLMetric] = NodeMetrics.createForSpilling(sparkContext)

  override protected def emit(stage: StageBuilder): Pipeline = emitColumns(stage, output.indices)

  /** A message that lacks only the keys and the build side. */
  protected final def message(stage: StageBuilder, columns: Seq[Int]): proto.Join.Builder = {
    val join = proto.Join
      .newBuilder()
      .setKind(kind)
      .setKeepsOrder(outputOrdering.nonEmpty)
      .addAllOutput(columns.map(column => Int.box(position(column))).asJava)
    condition.foreach(bound => join.setCondition(stage.serializer(bound, Nil)))
    if (kind == Kind.PROBE_SINGLE) join.setHostExpression(stage.serializer.failing(TooManyRows()))
    join
  }

  /**
   * Probes the table that each executor builds from the broadcast side. If there is no room for it,
   * the task builds one of its own, which can spill.
   */
  protected final def withSharedTable(
      stage: StageBuilder,
      join: proto.Join.Builder,
      probed: Pipeline,
      keys: Seq[Expression]): Pipeline = {
    val blocks = NativeExchange.behind(build).get.blocks
    val (table, built) = stage.shareTable(blocks, build.output, keys)
    join.setShared(table).addAllBuildKeys(stage.messages(keys))
    Pipeline(node(join, probed.root, built), probed.tasks)
  }

  /** Has each task build its own table. `pair` joins the two sides' lists of tasks into one. */
  protected final def withOwnTables(stage: StageBuilder, join: proto.Join.Builder)(
      pair: (IndexedSeq[Seq[Feed]], IndexedSeq[Seq[Feed]]) => IndexedSeq[Seq[Feed]]
  ): Pipeline = {
    val probed = SeracExec.pipeline(stage, probe)
    val built = SeracExec.pipeline(stage, build)
    Pipeline(node(join, probed.root, built.root), pair(probed.tasks, built.tasks))
  }

  private def node(join: proto.Join.Builder, probed: proto.Node, built: proto.Node): proto.Node =
    proto.Node.newBuilder().addChildren(probed).addChildren(built).setJoin(join).build()

  /** Where an output column lies among the probe side's columns and then the build side's. */
  private def position(column: Int): Int = {
    val hasFlag = kind == Kind.PROBE_EXISTENCE || kind == Kind.BUILD_EXISTENCE
    if (hasFlag && column == left.output.size) NativeJoin.FlagColumn
    else if (!buildsLeft) column
    else if (column < left.output.size) column + right.output.size
    else column - left.output.size
  }
}

object NativeJoin {

  /** The output column that says whether a row has a match: the largest unsigned number. */
  private[nodes] val FlagColumn = -1
}
