package io.serac.spark.nodes

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.expressions.{
  BoundReference, Expression, GetJsonObject, SortOrder
}
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.metric.SQLMetric

import io.serac.proto
import io.serac.spark.Settings
import io.serac.spark.stage.{NodeMetrics, StageBuilder}

/**
 * Groups by bound keys. From the keys followed by the aggregate functions it computes `values`,
 * which are the keys and each aggregate function's result or buffer, and from those `results`.
 */
case class SeracHashAggregateExec(
    keys: Seq[Expression],
    aggregates: Seq[NativeAggregate],
    values: Seq[Expression],
    results: Seq[Expression],
    partial: Boolean,
    child: SparkPlan
)(val original: Original)
    extends UnaryExecNode
    with LazyReplacement {

  override lazy val metrics: Map[String, SQLMetric] = NodeMetrics.createForSpilling(sparkContext)

  override def outputOrdering: Seq[SortOrder] = Nil

  override protected def emitLazily(stage: StageBuilder, columns: Seq[Int]): LazyRows = {
    val graph = stage.serializer.graph()
    val input = read(stage)
    val ownKeys = keys.map(input.resolve)
    val calls = aggregates.map(call => call.copy(children = call.children.map(input.resolve)))
    graph.expect(ownKeys ++ calls.flatMap(_.children))
    val aggregate = proto.Aggregate
      .newBuilder()
      .addAllKeys(ownKeys.map(graph(_)).asJava)
      .addAllAggregates(calls.map(_.message(stage, graph)).asJava)
      .setPartial(partial)
      .setPassThrough(Settings.PassThrough(conf))
    val groups = input.pipeline
      .andThen(proto.Node.newBuilder().setAggregate(aggregate))
      .metered(stage.newSlot(metrics))
      .andThen(SeracExec.project(stage, values))
    val rows = LazyRows.of(stage, groups, values)
    val chosen = columns.map(results.toIndexedSeq)
    chosen.collect { case column: BoundReference => column.ordinal } match {
      case ordinals if ordinals.size == chosen.size => rows.select(ordinals)
      case _ => rows.define(chosen, waits = keys.nonEmpty) // Spark computes its one row at once
    }
  }

  /**
   * Spark computes keys in a projection beneath. JSON paths are left pending there if the arguments
   * have paths too, so that a document is parsed once for all.
   */
  private def read(stage: StageBuilder): LazyRows = child match {
    case project: SeracProjectExec if aggregates.exists(_.exists(_.isInstanceOf[GetJsonObject])) =>
      val rows = SeracExec.lazily(stage, project, project.output.indices, project.original.plan)
      val used = SeracExec.columnsOf(aggregates ++ keys.filterNot(_.isInstanceOf[BoundReference]))
      rows.compute(used ++ rows.columns.indices.filterNot(column => isPath(rows.columns(column))))
    case _ => LazyRows.of(stage, SeracExec.pipeline(stage, child), child.output)
  }

  private def isPath(e: Expression): Boolean = e match {
    case GetJsonObject(_: BoundReference, path) => path.foldable
    case _ => false
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)(original)
}
