package org.apache.spark.sql.serac

import java.util.UUID

import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.unsafe.types.CalendarInterval

import io.serac.spark.nodes.NativeWatermark

final class SeracEventTimeWatermarkExec(
    node: UUID,
    time: Attribute,
    lateness: CalendarInterval,
    input: SparkPlan)
    extends Version.Watermark(node, time, lateness, input)
    with NativeWatermark {

  override protected def withNewChildInternal(newChild: SparkPlan): Version.Watermark =
    new SeracEventTimeWatermarkExec(nodeId, eventTime, delay, newChild)
}

object SeracEventTimeWatermarkExec {
  def replacing(stock: Version.Watermark): SparkPlan =
    new SeracEventTimeWatermarkExec(stock.nodeId, stock.eventTime, stock.delay, stock.child)
}
