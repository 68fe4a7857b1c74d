package io.serac.spark.nodes

import org.apache.spark.sql.execution.UnaryExecNode
import org.apache.spark.sql.serac.Version
import org.apache.spark.sql.types.TimestampType

import io.serac.proto
import io.serac.proto.Node
import io.serac.spark.expressions.Unsupported
import io.serac.spark.stage.{NodeMetrics, Pipeline, StageBuilder}

/**
 * Has the engine take the statistics of a stream's event times. Spark finds its watermarks by their
 * class, so each version has a subclass of Spark's node with this trait.
 */
trait NativeWatermark extends UnaryExecNode with SeracExec { self: Version.Watermark =>

  override protected def emit(stage: StageBuilder): Pipeline = {
    if (eventTime.dataType != TimestampType) throw new Unsupported("its event time is a window")
    val counted = stage.newSlot(metrics)
    val times = proto.EventTimes.newBuilder()
      .setColumn(child.output.indexWhere(_.exprId == eventTime.exprId))
      .setLeast(stage.newSlot(Map.empty))
      .setGreatest(stage.newSlot(Map.empty))
      .setMean(stage.newSlot(Map.empty))
    val (least, greatest, mean) = (times.getLeast, times.getGreatest, times.getMean)
    val accumulator = eventTimeStats
    stage.afterEachRun { slots =>
      def value(slot: Int) = slots(slot)(NodeMetrics.Rows)
      val average = java.lang.Double.longBitsToDouble(value(mean))
      accumulator.value.merge(
        new Version.EventTimeStats(value(greatest), value(least), average, value(counted)))
    }
    SeracExec.pipeline(stage, child).andThen(Node.newBuilder().setEventTimes(times))
      .metered(counted)
  }

  override def canEqual(other: Any): Boolean = other.isInstanceOf[NativeWatermark]

  override def equals(other: Any): Boolean = other match {
    case that: NativeWatermark => productIterator.sameElements(that.productIterator)
    case _ => false
  }
}
