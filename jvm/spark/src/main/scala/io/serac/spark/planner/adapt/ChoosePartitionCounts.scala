package io.serac.spark.planner.adapt

import scala.collection.compat._

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.plans.LeftExistence
import org.apache.spark.sql.catalyst.plans.physical._
import org.apache.spark.sql.execution.{GenerateExec, SparkPlan}
import org.apache.spark.sql.execution.adaptive.{BroadcastQueryStageExec, ShuffleQueryStageExec}
import org.apache.spark.sql.execution.exchange._
import org.apache.spark.sql.execution.joins.BaseJoinExec
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.serac.ClusterSize

import io.serac.spark.Settings
import io.serac.spark.nodes.{NativeExchange, SeracScanExec}
import io.serac.spark.planner.Plans
import io.serac.spark.planner.convert.Caches
import io.serac.spark.planner.estimate.Size

/**
 * Replaces Spark's 200 shuffle partitions by a number that suits the bytes scanned, unless the user
 * chose one. All shuffles get the same number, so that the sides of any join agree. A broadcast
 * side gets its own, because partition pruning plans it apart and must arrive at the same plan.
 */
final class ChoosePartitionCounts(session: SparkSession) extends Optimization[SparkPlan] {
  override protected def optimize(plan: SparkPlan): SparkPlan =
    if (!ChoosePartitionCounts.applies(conf)) plan
    else {
      val resized = resizeRegion(plan)
      if (resized.eq(plan) || ValidateRequirements.validate(resized)) resized else plan
    }

  private def resizeRegion(root: SparkPlan): SparkPlan = {
    val count = countFor(nodes(root))
    def resize(plan: SparkPlan): SparkPlan = plan match {
      case broadcast: BroadcastExchangeExec => broadcast.mapChildren(resizeRegion)
      case _ =>
        (plan.mapChildren(resize), count) match {
          case (shuffle: ShuffleExchangeExec, Some(partitions))
              if shuffle.shuffleOrigin == ENSURE_REQUIREMENTS =>
            withCount(shuffle, partitions)
          case (other, _) => other
        }
    }
    resize(root)
  }

  private def nodes(plan: SparkPlan): Seq[SparkPlan] = plan match {
    case _: BroadcastExchangeExec | _: BroadcastQueryStageExec => Nil
    case _ => plan +: plan.children.flatMap(nodes)
  }

  /** Stages that have started fix the number. Nothing is known of sources that are not native. */
  private def countFor(region: Seq[SparkPlan]): Option[Int] = {
    val leaves = region.filter(_.children.isEmpty)
    val started = leaves.collectFirst {
      case stage: ShuffleQueryStageExec
          if stage.shuffle.shuffleOrigin == ENSURE_REQUIREMENTS &&
            stage.shuffle.numPartitions > 1 &&
            NativeExchange.behind(stage).isDefined =>
        stage.shuffle.numPartitions
    }
    val bytes = leaves.flatMap {
      case node: SeracScanExec =>
        Some(math.max(node.scan.bytes, node.scan.rows * ChoosePartitionCounts.LeastRowBytes))
      case other => Caches.bytes(other)
    }
    started.orElse(Option.when(bytes.nonEmpty && bytes.size == leaves.size) {
      val count = ChoosePartitionCounts.suiting(bytes.sum, ClusterSize.cores(session.sparkContext))
      if (region.exists(multipliesRows)) math.max(count, conf.numShufflePartitions) else count
    })
  }

  /** Whether the files say nothing of how much an operator returns. */
  private def multipliesRows(node: SparkPlan): Boolean = node match {
    case _: GenerateExec => true
    case join: BaseJoinExec =>
      join.leftKeys.isEmpty && LeftExistence.unapply(join.joinType).isEmpty &&
      join.children.forall(Size.of(_).rows > 1)
    case _ => false
  }

  /** Spark may have shuffled a side only to bring it to 200 partitions. */
  private def withCount(shuffle: ShuffleExchangeExec, count: Int): SparkPlan = {
    def changed(partitioning: Partitioning) = {
      val resized = shuffle.copy(outputPartitioning = partitioning)
      resized.copyTagsFrom(shuffle)
      resized
    }
    shuffle.outputPartitioning match {
      case other if other.numPartitions != conf.numShufflePartitions => shuffle
      case hash: HashPartitioning =>
        val wanted = hash.copy(numPartitions = count)
        if (provides(shuffle.child.outputPartitioning, wanted)) shuffle.child else changed(wanted)
      case range: RangePartitioning => changed(range.copy(numPartitions = count))
      case _ => shuffle
    }
  }

  private def provides(actual: Partitioning, wanted: HashPartitioning): Boolean =
    Plans.partitionings(actual).exists {
      case hash: HashPartitioning => hash.semanticEquals(wanted)
      case _ => false
    }
}

private[spark] object ChoosePartitionCounts {
  private val UserSettings =
    Seq(SQLConf.SHUFFLE_PARTITIONS, SQLConf.COALESCE_PARTITIONS_INITIAL_PARTITION_NUM)

  def applies(conf: SQLConf): Boolean =
    Settings.TaskSizing(conf) && !UserSettings.exists(entry => conf.contains(entry.key))

  /** Repetitive rows take next to no room in a file, but do in a shuffle. */
  private val LeastRowBytes = 8L

  /**
   * A partition for each 64 MiB of files up to Spark's 200. Map outputs then shrink as partitions
   * multiply, so one for each GiB, up to 10,000. Every core gets two, within the same limit.
   */
  def suiting(fileBytes: Long, cores: Int): Int =
    Seq(math.min(fileBytes >> 26, 200), fileBytes >> 30, 2L * cores).max.min(10000L).toInt
}
