package io.serac.spark.nodes

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.expressions.{BoundReference, Expression}
import org.apache.spark.sql.execution.{BinaryExecNode, CollectMetricsExec, SparkPlan}
import org.apache.spark.sql.execution.exchange.BroadcastExchangeLike
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.serac.TooManyRows
import org.apache.spark.sql.types.BooleanType

import io.serac.proto
import io.serac.proto.Join.Kind
import io.serac.spark.planner.Requirements
import io.serac.spark.stage.{Feed, NodeMetrics, Pipeline, StageBuilder}

/** What all joins have in common. The condition is bound to the probe side, then the build side. */
trait NativeJoin extends BinaryExecNode with LazyReplacement {
  def kind: Kind
  def buildsLeft: Boolean
  def condition: Option[Expression]

  protected final def probe: SparkPlan = if (buildsLeft) right else left
  protected final def build: SparkPlan = if (buildsLeft) left else right

  override lazy val metrics: Map[String, SQLMetric] = NodeMetrics.createForSpilling(sparkContext)

  /**
   * Stock's broadcast join returns its rows in the same order each time, and operators that cut a
   * task's rows by position rely on that when the task runs again. So ours must, even if it spills.
   */
  private def isRepeatable: Boolean = NativeJoin.FollowProbe(kind) &&
    (build match {
      case _: SeracInlineBroadcastExec | _: SeracTaskBroadcastExec => true
      case _ => NativeExchange.behind(build).exists(_.isInstanceOf[BroadcastExchangeLike])
    })

  @transient private lazy val bounds = JoinBounds.of(condition, probe.output.size)

  /** Whether the order of one probe row's pairs could show in a result or an error. */
  private def needsPairsInOrder: Boolean = {
    val needed = Requirements.of(this)
    needed.firstRows || needed.partitions || needed.sameRows || needed.placing.nonEmpty ||
    (NativeJoin.EndAtMatch(kind) && bounds.leavesFailures)
  }

  /** A message that lacks only the keys and the build side. */
  protected final def message(stage: StageBuilder, columns: Seq[Int]): proto.Join.Builder =
    message(stage, columns.map(position), condition, bounds.probe)

  private def message(
      stage: StageBuilder,
      returned: Seq[Int],
      test: Option[Expression],
      probeBounds: Seq[JoinBound]) = {
    val join = proto.Join
      .newBuilder()
      .setKind(kind)
      .setKeepsOrder(outputOrdering.nonEmpty || isRepeatable)
      .setDrainsProbe(Streams.mustBeDrained(probe) ||
        probe.exists(_.isInstanceOf[CollectMetricsExec]))
      .addAllProbeBounds(JoinBound.messages(stage.serializer, probeBounds))
      .addAllBuildBounds(JoinBound.messages(stage.serializer, bounds.build))
      .setPairsInOrder(needsPairsInOrder)
      .addAllOutput(returned.map(Int.box).asJava)
    test.foreach(bound => join.setCondition(stage.serializer(bound, Nil)))
    if (kind == Kind.PROBE_SINGLE) join.setHostExpression(stage.serializer.failing(TooManyRows()))
    join
  }

  /** The rows of a pipeline that ends in the join. */
  protected final def joined(stage: StageBuilder, join: Pipeline, columns: Seq[Int]): LazyRows =
    LazyRows.of(stage, join.metered(stage.newSlot(metrics)), columns.map(output.toIndexedSeq))

  /**
   * A broadcast join of a kind that returns no build rows on their own. The probe side's pending
   * columns stay so, unless the keys or the condition name them.
   */
  protected final def broadcastJoin(
      stage: StageBuilder,
      columns: Seq[Int],
      probeKeys: Seq[Expression],
      buildKeys: Seq[Expression]): LazyRows = {
    val used = SeracExec.columnsOf(probeKeys ++ condition).filter(_ < probe.output.size)
    val probed = readLazily(stage, probe, probe.output.indices).compute(used)
    val pair =
      probed.copy(columns = probed.columns ++ LazyRows.references(build.output, probed.width))
    val values = columns.map(position).map {
      case NativeJoin.FlagColumn => BoundReference(NativeJoin.FlagColumn, BooleanType, false)
      case column => pair.columns(column)
    }
    val returned = SeracExec.referencesOf(values).map(_.ordinal)
    val join =
      message(stage, returned, condition.map(pair.resolve), bounds.probe.map(_.map(probed.resolve)))
        .addAllProbeKeys(stage.messages(probeKeys.map(probed.resolve)))
    val pipeline = withSharedTable(stage, join, probed.pipeline, buildKeys)
    LazyRows(stage, pipeline, returned.size, SeracExec.rebind(values, returned).toIndexedSeq)
      .metered(stage.newSlot(metrics))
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
    join.addAllBuildKeys(stage.messages(keys))
    build match {
      case SeracTaskBroadcastExec(_, side) =>
        val built = SeracExec.pipeline(stage, side)
        Pipeline(node(join, probed.root, built.root), probed.tasks.map(_ ++ built.tasks.flatten))
      case _ =>
        val blocks = NativeExchange.blocksOf(build)
        val (table, built) =
          stage.shareTable(blocks, build.output, keys, JoinBound.messages(_, bounds.build))
        Pipeline(node(join.setShared(table), probed.root, built), probed.tasks)
    }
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

  private val EndAtMatch =
    Set(Kind.PROBE_SEMI, Kind.PROBE_ANTI, Kind.PROBE_EXISTENCE, Kind.PROBE_SINGLE)

  private val FollowProbe = Set(
    Kind.INNER,
    Kind.PROBE_OUTER,
    Kind.PROBE_SEMI,
    Kind.PROBE_ANTI,
    Kind.PROBE_EXISTENCE,
    Kind.PROBE_SINGLE,
    Kind.NULL_AWARE_ANTI)
}
