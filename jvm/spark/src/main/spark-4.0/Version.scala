package org.apache.spark.sql.serac

import java.util.ArrayList

import org.apache.spark.{Partitioner, ShuffleDependency}
import org.apache.spark.rdd.RDD
import org.apache.spark.scheduler.MapStatus
import org.apache.spark.sql.catalyst.expressions
import org.apache.spark.sql.catalyst.expressions.{Add, BinaryArithmetic, EvalMode, Expression}
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum
import org.apache.spark.sql.catalyst.plans.logical.MergeRows.Instruction
import org.apache.spark.sql.connector.write.{BatchWrite, WriterCommitMessage}
import org.apache.spark.sql.execution.{streaming, EmptyRelationExec, RDDScanExec, SparkPlan}
import org.apache.spark.sql.execution.datasources.v2
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.storage.BlockManagerId

/** Spark 4.0's side of what differs in plans. Spark 4.1's says what the names mean. */
object Version extends Spark4 {
  type Grouping = v2.StoragePartitionJoinParams
  type StatefulOperator = streaming.StatefulOperator
  type Watermark = streaming.EventTimeWatermarkExec
  type EventTimeStats = streaming.EventTimeStats
  type TimestampAddInterval = expressions.TimeAdd

  def maxBroadcastBytes(conf: SQLConf): Long = BroadcastExchangeExec.MAX_BROADCAST_TABLE_BYTES

  def isConstant(leaf: SparkPlan): Boolean = leaf match {
    case scan: RDDScanExec => scan.name == "OneRowRelation"
    case _ => leaf.isInstanceOf[EmptyRelationExec]
  }

  def isRecursion(leaf: SparkPlan): Boolean = false

  def isRealTime(leaf: SparkPlan): Boolean = false

  def add(left: Expression, right: Expression, mode: EvalMode.Value): Expression =
    Add(left, right, mode)

  def modeOf(sum: Sum): EvalMode.Value = sum.evalMode

  def modeOf(e: BinaryArithmetic): EvalMode.Value =
    e.productIterator.collectFirst { case mode: EvalMode.Value => mode }.get

  def countedAs(clause: Instruction): Option[String] = None

  def commit(batch: BatchWrite, messages: Array[WriterCommitMessage], query: SparkPlan): Unit =
    batch.commit(messages)

  def checksumsShuffles(conf: SQLConf): Boolean = false

  def parseJsonPath(path: String): Option[Seq[Any]] =
    Internals.parseJsonPath("org.apache.spark.sql.catalyst.expressions.json.JsonPathParser$", path)

  def truncatesSplits: Boolean = true

  private[serac] def shuffleDependency(
      blocks: RDD[(Int, Array[Byte])],
      partitioner: Partitioner,
      writer: MapWriter,
      conf: SQLConf): ShuffleDependency[Int, Array[Byte], Array[Byte]] =
    new ShuffleDependency(blocks, partitioner, BlockSerializer, shuffleWriterProcessor = writer)

  private[serac] def mapStatus(
      location: BlockManagerId,
      sizes: Array[Long],
      mapId: Long,
      checksum: Long): MapStatus = MapStatus(location, sizes, mapId)

  trait Annotated extends SparkPlan {
    protected def shown: SparkPlan
    protected def notes: Seq[String]

    override def generateTreeString(
        depth: Int,
        lastChildren: ArrayList[Boolean],
        append: String => Unit,
        verbose: Boolean,
        prefix: String,
        addSuffix: Boolean,
        maxFields: Int,
        printNodeId: Boolean,
        indent: Int
    ): Unit = {
      shown.generateTreeString(
        depth,
        lastChildren,
        append,
        verbose,
        prefix,
        addSuffix,
        maxFields,
        printNodeId,
        indent)
      notes.foreach(note => append("   " * (indent + depth) + note + "\n"))
    }
  }
}
