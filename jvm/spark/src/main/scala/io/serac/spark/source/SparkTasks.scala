package io.serac.spark.source

import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.connector.read.InputPartition
import org.apache.spark.sql.connector.read.streaming.SparkDataStream
import org.apache.spark.sql.execution.datasources.v2._

/** The tasks that one of Spark's own scan nodes would run. */
sealed abstract class SparkTasks(node: DataSourceV2ScanExecBase) {

  /** Read now, before a runtime filter changes the scan. */
  val partitioning: Partitioning = node.outputPartitioning

  def stream: Option[SparkDataStream] = None

  /**
   * The partitions of each task, some of which may have none, once the runtime filters have run.
   */
  def list(pruning: Seq[Expression]): IndexedSeq[Seq[InputPartition]]

  protected def identity: Any

  override def equals(other: Any): Boolean = other match {
    case that: SparkTasks => identity == that.identity
    case _ => false
  }

  override def hashCode: Int = identity.hashCode
}

object SparkTasks {

  /**
   * Grouped, padded and replicated as Spark decided for a storage-partitioned join or aggregate.
   */
  final class Grouped(node: BatchScanExec) extends SparkTasks(node) {
    override def list(pruning: Seq[Expression]): IndexedSeq[Seq[InputPartition]] =
      node.copy(runtimeFilters = pruning).inputRDD.partitions.toIndexedSeq.map {
        case task: DataSourceRDDPartition => task.inputPartitions
        case _ => Nil // stands for a scan that pruning has emptied
      }

    override protected lazy val identity: Any = node.copy(runtimeFilters = Nil).canonicalized
  }

  /** One micro-batch. Two streams are never equal, since each counts the rows that it has read. */
  final class MicroBatch(node: MicroBatchScanExec) extends SparkTasks(node) {
    override def stream: Option[SparkDataStream] = Some(node.stream)

    override def list(pruning: Seq[Expression]): IndexedSeq[Seq[InputPartition]] =
      node.partitions.toIndexedSeq

    override protected def identity: Any = (node.stream, node.start, node.end)
  }
}
