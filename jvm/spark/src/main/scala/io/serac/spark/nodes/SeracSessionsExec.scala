package io.serac.spark.nodes

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.metric.SQLMetric

import io.serac.proto
import io.serac.proto.Node
import io.serac.spark.expressions.NestedOrder
import io.serac.spark.stage.{NodeMetrics, Pipeline, StageBuilder}

/**
 * Numbers the sessions of `session_window`. The child's column `window` becomes its start, and two
 * columns are added: its end, and the session's number. If it `sorts`, the child need not be in the
 * order of the bound keys and the window.
 */
case class SeracSessionsExec(keys: Seq[Expression], window: Int, sorts: Boolean, child: SparkPlan)(
    val original: Original
) extends UnaryExecNode
    with Replacement {

  override lazy val metrics: Map[String, SQLMetric] = NodeMetrics.createForSpilling(sparkContext)

  override protected def emit(stage: StageBuilder): Pipeline = {
    val columns = LazyRows.references(child.output, 0)
    val flat =
      columns.updated(window, GetStructField(columns(window), 0)) :+
        GetStructField(columns(window), 1)
    val ends = Seq(window, columns.size).map(LazyRows.references(flat, 0))
    val rows = SeracExec.pipeline(stage, child).andThen(SeracExec.project(stage, flat))
    val sort = proto.Sort.newBuilder()
      .addAllKeys(SeracSortExec.keys(stage, (keys ++ ends).map(SortOrder(_, Ascending))))
    val sessions = proto.Sessions.newBuilder()
      .addAllKeys(stage.messages(keys.map(NestedOrder.key)))
      .setStart(window)
      .setEnd(columns.size)
    if (!sorts)
      rows.andThen(Node.newBuilder().setSessions(sessions)).metered(stage.newSlot(metrics))
    else {
      rows.andThen(Node.newBuilder().setSort(sort)).metered(stage.newSlot(metrics))
        .andThen(Node.newBuilder().setSessions(sessions))
    }
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)(original)
}
