package io.serac.spark.nodes

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.expressions.{BoundReference, Expression, SortOrder}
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
    graph.expect(keys ++ aggregates.flatMap(_.children))
    val aggregate = proto.Aggregate
      .newBuilder()
      .addAllKeys(keys.map(graph(_)).asJava)
      .addAllAggregates(aggregates.map(_.message(stage, graph)).asJava)
      .setPartial(partial)
      .setPassThrough(Settings.PassThrough(conf))
    val groups = SeracExec.pipeline(stage, child)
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

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)(original)
}
