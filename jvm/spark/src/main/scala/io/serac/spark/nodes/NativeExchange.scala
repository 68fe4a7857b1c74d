package io.serac.spark.nodes

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.plans.logical.Statistics
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.adaptive.{AQEShuffleReadExec, ExchangeQueryStageExec}
import org.apache.spark.sql.execution.exchange.{Exchange, ReusedExchangeExec}

import io.serac.proto
import io.serac.spark.stage.{BlockSet, NodeMetrics, StageBuilder}

/** A shuffle or broadcast of the engine's blocks. */
trait NativeExchange extends Exchange {

  /** All of the output. It waits for a broadcast, and leaves a shuffle to Spark's scheduler. */
  def blocks: BlockSet

  /**
   * The size is about that of Spark's own rows, which its thresholds assume. Blocks are smaller.
   */
  def runtimeStatistics: Statistics = {
    val rows = metrics(NodeMetrics.Rows).value
    Statistics(BigInt(metrics(NodeMetrics.Bytes).value + 8 * rows), Some(BigInt(rows)))
  }

  /** The child's rows as (partition, block) pairs. */
  protected def encodedRows(
      partitioning: StageBuilder => proto.Partitioning.Builder
  ): RDD[(Int, Array[Byte])] = {
    val stage = new StageBuilder(session)
    val writerSlot = stage.newSlot(metrics) // the engine books the writer's time to the first
    val counted =
      SeracExec.pipeline(stage, child).andThen(SeracExec.counter).metered(writerSlot)
    val message = partitioning(stage)
    stage.blocks(Partitionings.withTaskFeeds(counted, message), message.build())
  }
}

object NativeExchange {

  /** The native exchange that a plan is, or merely reads. */
  def behind(plan: SparkPlan): Option[NativeExchange] = plan match {
    case exchange: NativeExchange => Some(exchange)
    case stage: ExchangeQueryStageExec => behind(stage.plan)
    case reused: ReusedExchangeExec => behind(reused.child)
    case read: AQEShuffleReadExec => behind(read.child)
    case shared: SeracStageBroadcastExec => behind(shared.child)
    case _ => None
  }

  /** The blocks of a broadcast side or of a key filter's source, which must be native. */
  def blocksOf(plan: SparkPlan): BlockSet = plan match {
    case inline: SeracInlineBroadcastExec => inline.side.blocks
    case _ => behind(plan).get.blocks
  }
}
