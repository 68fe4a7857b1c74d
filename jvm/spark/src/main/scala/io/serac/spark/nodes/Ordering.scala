package io.serac.spark.nodes

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.expressions.{NullsFirst, SortOrder}
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.metric.SQLMetric

import io.serac.proto
import io.serac.proto.Node
import io.serac.spark.expressions.NestedOrder
import io.serac.spark.stage.{NodeMetrics, Pipeline, StageBuilder}

/** Sorts each partition by bound keys, and keeps its first `limit` rows if that is set. */
case class SeracSortExec(order: Seq[SortOrder], limit: Option[Int], child: SparkPlan)(
    val original: Original
) extends UnaryExecNode
    with Replacement {

  override lazy val metrics: Map[String, SQLMetric] = NodeMetrics.createForSpilling(sparkContext)

  override def nodeName: String = if (limit.isDefined) "SeracTopK" else "SeracSort"

  override def simpleString(maxFields: Int): String =
    super.simpleString(maxFields) + limit.fold("")(rows => s", limit=$rows")

  override protected def emit(stage: StageBuilder): Pipeline = {
    val sort = proto.Sort.newBuilder().addAllKeys(SeracSortExec.keys(stage, order))
    limit.foreach(rows => sort.setLimit(rows.toLong))
    SeracExec
      .pipeline(stage, child)
      .andThen(Node.newBuilder().setSort(sort))
      .metered(stage.newSlot(metrics))
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)(original)
}

object SeracSortExec {
  private[nodes] def keys(
      stage: StageBuilder,
      order: Seq[SortOrder]): java.lang.Iterable[proto.SortKey] =
    order.map { key =>
      proto.SortKey
        .newBuilder()
        .setExpression(stage.serializer(NestedOrder.key(key.child), Nil))
        .setDescending(!key.isAscending)
        .setNullsFirst(key.nullOrdering == NullsFirst)
        .build()
    }.asJava
}

/** Returns each partition's rows from `offset` up to `limit`, which is negative for no end. */
case class SeracLimitExec(limit: Int, offset: Int, child: SparkPlan)(val original: Original)
    extends UnaryExecNode
    with LazyReplacement {

  override protected def emitLazily(stage: StageBuilder, columns: Seq[Int]): LazyRows = {
    val message = proto.Limit.newBuilder().setOffset(offset.toLong)
    if (limit >= 0) message.setCount(math.max(limit - offset, 0).toLong)
    readLazily(stage, child, columns)
      .andThen(Node.newBuilder().setLimit(message))
      .metered(stage.newSlot(metrics))
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)(original)
}
