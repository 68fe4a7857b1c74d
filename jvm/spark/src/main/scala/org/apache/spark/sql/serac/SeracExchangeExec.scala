package org.apache.spark.sql.serac

import scala.concurrent.Future
import scala.concurrent.duration.Duration

import org.apache.spark.{MapOutputStatistics, SparkEnv}
import org.apache.spark.internal.config
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.{CoalescedPartitionSpec, ShufflePartitionSpec, SparkPlan}
import org.apache.spark.sql.execution.exchange.{ShuffleExchangeLike, ShuffleOrigin}
import org.apache.spark.sql.execution.metric._
import org.apache.spark.util.ThreadUtils

import io.serac.spark.Settings
import io.serac.spark.nodes.{NativeExchange, Partitionings}
import io.serac.spark.stage.{BlockRowsRDD, BlockSet, NodeMetrics}

/**
 * A native shuffle. A stage is converted without knowing its reader, so this one offers rows, and a
 * native reader takes the blocks behind them instead.
 */
case class SeracExchangeExec(
    override val outputPartitioning: Partitioning,
    child: SparkPlan,
    shuffleOrigin: ShuffleOrigin,
    advisoryPartitionSize: Option[Long]
) extends ShuffleExchangeLike
    with NativeExchange {

  private lazy val writeMetrics =
    SQLShuffleWriteMetricsReporter.createShuffleWriteMetrics(sparkContext)
  private lazy val readMetrics =
    SQLShuffleReadMetricsReporter.createShuffleReadMetrics(sparkContext)
  override lazy val metrics: Map[String, SQLMetric] =
    NodeMetrics.createForSpilling(sparkContext) ++ writeMetrics ++ readMetrics

  /** See [[BlockShuffle]]. */
  @transient lazy val isDirect: Boolean =
    Settings.DirectShuffle(conf) && BlockShuffle.mayBeDirect(SparkEnv.get)

  @transient private lazy val shuffle: BlockShuffle = {
    val partitioning = Partitionings.message(outputPartitioning, child, session) _
    val compress = isDirect && sparkContext.conf.get(config.SHUFFLE_COMPRESS)
    val checksum = Version.checksumsShuffles(conf)
    val blocks = encodedRows(partitioning(_).setCompress(compress).setChecksum(checksum))
    new BlockShuffle(blocks, numPartitions, isDirect, conf, writeMetrics, readMetrics)
  }

  override def blocks: BlockSet = shuffle
  override def numMappers: Int = shuffle.dependency.rdd.getNumPartitions
  override def numPartitions: Int = outputPartitioning.numPartitions
  def shuffleId: Int = shuffle.dependency.shuffleId

  @transient override lazy val mapOutputStatisticsFuture: Future[MapOutputStatistics] =
    if (numMappers == 0) Future.successful(null)
    else sparkContext.submitMapStage(shuffle.dependency)

  /** Runs them, unless they have run. A failure is thrown as a job would throw it. */
  def awaitMapTasks(): Unit =
    ThreadUtils.awaitReady(mapOutputStatisticsFuture, Duration.Inf).value.foreach(_.get)

  override def getShuffleRDD(specs: Array[ShufflePartitionSpec]): RDD[InternalRow] =
    BlockRowsRDD(session, shuffle.rdd(specs), output)

  @transient private lazy val allPartitions =
    getShuffleRDD(Array.tabulate(numPartitions)(i => CoalescedPartitionSpec(i, i + 1)))

  override protected def doExecute(): RDD[InternalRow] = allPartitions

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}
