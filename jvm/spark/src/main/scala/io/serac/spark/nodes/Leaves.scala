package io.serac.spark.nodes

import org.apache.spark.sql.execution.{LeafExecNode, SparkPlan}

import io.serac.proto
import io.serac.proto.Node
import io.serac.spark.stage.{Pipeline, StageBuilder}

/** `count` longs, cut into tasks where Spark cuts them. */
case class SeracRangeExec(start: Long, step: Long, count: BigInt, slices: Int)(
    val original: Original
) extends LeafExecNode
    with Replacement {

  override protected def emit(stage: StageBuilder): Pipeline = {
    val input = stage.newInput()
    val tasks = (0 until (if (count > 0) slices else 0)).map { slice =>
      val first = count * slice / slices
      val end = count * (slice + 1) / slices
      Seq(Chunks.ofLongs(input, (first * step + start).longValue, (end - first).longValue))
    }
    val node = Node.newBuilder().setRange(proto.Range.newBuilder().setInput(input).setStep(step))
    Pipeline(node.build(), tasks).metered(stage.newSlot(metrics))
  }
}

/** Rows that the planner holds, in the partitions of Spark's own node. */
case class SeracLocalTableScanExec(@transient source: SparkPlan)(val original: Original)
    extends LeafExecNode
    with Replacement {

  override protected def emit(stage: StageBuilder): Pipeline =
    stage.readRows(source.execute(), output).metered(stage.newSlot(metrics))

  override protected def doCanonicalize(): SparkPlan = copy(source.canonicalized)(original)
}
