package io.serac.spark.nodes

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.expressions.{Expression, SortOrder}
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.metric.SQLMetric

import io.serac.proto.{Node, Window}
import io.serac.spark.stage.{NodeMetrics, Pipeline, StageBuilder}

/** The first or the last row of a frame; see aggregate.proto. */
case class FrameBound(
    kind: Window.Bound.Kind,
    rows: Int = 0,
    column: Int = 0,
    shift: Option[Expression] = None,
    check: Option[Expression] = None) {

  private[nodes] def message(stage: StageBuilder): Window.Bound = {
    val message = Window.Bound.newBuilder().setKind(kind).setRows(rows).setColumn(column)
    shift.foreach(literal => message.setShift(stage.serializer(literal, Nil)))
    check.foreach(failing => message.setCheck(stage.serializer(failing, Nil)))
    message.build()
  }
}

case class Frame(lower: FrameBound, upper: FrameBound)

/** What the engine computes for each row of a window. */
sealed trait WindowColumns

case class Ranked(ranking: Window.Ranking, buckets: Int = 1) extends WindowColumns

/** `number` says which row FIRST and LAST return. */
case class Framed(aggregate: NativeAggregate, frame: Frame, number: Int) extends WindowColumns

/**
 * Computes `inputs` from the child's rows, which are sorted. The keys and the functions are bound
 * to those, and `results` to those followed by the functions' columns.
 */
case class SeracWindowExec(
    inputs: Seq[Expression],
    partitionKeys: Seq[Expression],
    order: Seq[SortOrder],
    functions: Seq[WindowColumns],
    results: Seq[Expression],
    child: SparkPlan
)(val original: Original)
    extends UnaryExecNode
    with Replacement {

  override lazy val metrics: Map[String, SQLMetric] = NodeMetrics.createForSpilling(sparkContext)

  override protected def emit(stage: StageBuilder): Pipeline = {
    val window = SeracWindowExec.message(stage, partitionKeys, order, functions)
    SeracExec
      .pipeline(stage, child)
      .andThen(SeracExec.project(stage, inputs))
      .andThen(Node.newBuilder().setWindow(window))
      .metered(stage.newSlot(metrics))
      .andThen(SeracExec.project(stage, results))
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)(original)
}

object SeracWindowExec {
  private[nodes] def message(
      stage: StageBuilder,
      partitionKeys: Seq[Expression],
      order: Seq[SortOrder],
      functions: Seq[WindowColumns]): Window.Builder = {
    val frames = functions.collect { case framed: Framed => framed.frame }.distinct
    val frameMessages = frames.map { case Frame(lower, upper) =>
      Window.Frame.newBuilder().setLower(lower.message(stage)).setUpper(upper.message(
        stage)).build()
    }
    val functionMessages = functions.map {
      case Ranked(ranking, buckets) =>
        Window.Function.newBuilder().setRanking(ranking).setNumber(buckets).build()
      case Framed(aggregate, frame, number) =>
        val function =
          Window.Function.newBuilder().setAggregate(aggregate.message(
            stage,
            stage.serializer.graph()))
        function.setFrame(frames.indexOf(frame)).setNumber(number).build()
    }
    Window
      .newBuilder()
      .addAllPartitionKeys(stage.messages(partitionKeys))
      .addAllOrderKeys(SeracSortExec.keys(stage, order))
      .addAllFrames(frameMessages.asJava)
      .addAllFunctions(functionMessages.asJava)
  }
}

/**
 * Keeps the child's sorted rows whose rank by the bound keys is at most `limit`. Before a shuffle,
 * the child may be yet to be sorted by `unsorted`, and other rows may then be kept too.
 */
case class SeracWindowGroupLimitExec(
    partitionKeys: Seq[Expression],
    order: Seq[SortOrder],
    rank: Ranked,
    limit: Int,
    child: SparkPlan,
    unsorted: Seq[SortOrder] = Nil
)(val original: Original)
    extends UnaryExecNode
    with Replacement {

  override def outputOrdering: Seq[SortOrder] = if (unsorted.isEmpty) super.outputOrdering else Nil

  override protected def emit(stage: StageBuilder): Pipeline = {
    val window = SeracWindowExec.message(stage, partitionKeys, order, Seq(rank))
      .addAllUnsorted(SeracSortExec.keys(stage, unsorted))
    SeracExec
      .pipeline(stage, child)
      .andThen(Node.newBuilder().setWindow(window.setLimit(math.max(limit, 0))))
      .metered(stage.newSlot(metrics))
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)(original)
}
