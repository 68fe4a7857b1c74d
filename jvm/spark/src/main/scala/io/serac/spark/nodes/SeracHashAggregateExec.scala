package io.serac.spark.nodes

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.expressions.{Expression, SortOrder}
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.metric.SQLMetric

import io.serac.proto
import io.serac.spark.Settings
import io.serac.spark.stage.{NodeMetrics, Pipeline, StageBuilder}

/** Groups by bound keys, and computes `results` from the keys followed by the measures. */
case class SeracHashAggregateExec(
    keys: Seq[Expression],
    measures: Seq[Measure],
    results: Seq[Expression],
    partial: Boolean,
    child: SparkPlan
)(val original: Original)
    extends UnaryExecNode
    with Replacement {

  override lazy val metrics: Map[String, SQLMetric] = NodeMetrics.createForSpilling(sparkContext)

  override def outputOrdering: Seq[SortOrder] = Nil

  override protected def emit(stage: StageBuilder): Pipeline = {
    val aggregate = proto.Aggregate
      .newBuilder()
      .addAllKeys(stage.messages(keys))
      .addAllMeasures(measures.map(_.message(stage)).asJava)
      .setPartial(partial)
      .setPassThrough(Settings.PassThrough(conf))
    SeracExec
      .pipeline(stage, child)
      .andThen(proto.Node.newBuilder().setAggregate(aggregate))
      .metered(stage.newSlot(metrics))
      .andThen(SeracExec.project(stage, results))
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)(original)
}
