package org.apache.spark.sql.serac

import java.util.ArrayList

import org.apache.spark.{Partition, Partitioner, ShuffleDependency, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.scheduler.MapStatus
import org.apache.spark.shuffle.ShuffleWriteProcessor
import org.apache.spark.sql.{Dataset, SparkSession}
import org.apache.spark.sql.catalyst.expressions
import org.apache.spark.sql.catalyst.expressions.{Add, BinaryArithmetic, EvalMode, Expression}
import org.apache.spark.sql.catalyst.expressions.aggregate.{Mode, Sum}
import org.apache.spark.sql.catalyst.plans.JoinType
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.catalyst.plans.logical.MergeRows.Instruction
import org.apache.spark.sql.connector.read.streaming.SparkDataStream
import org.apache.spark.sql.connector.write.{BatchWrite, WriterCommitMessage}
import org.apache.spark.sql.execution.{
  FileSourceScanExec,
  QueryExecution, RDDScanExec, SparkPlan, SparkPlanner, streaming
}
import org.apache.spark.sql.execution.datasources.v2
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.{DataType, ObjectType}
import org.apache.spark.storage.BlockManagerId

import io.serac.spark.stage.TaskBlocks

/** Spark 3.5's side of what differs in plans. Spark 4.1's says what the names mean. */
object Version {
  type Grouping = v2.StoragePartitionJoinParams
  type StatefulOperator = streaming.StatefulOperator
  type Watermark = streaming.EventTimeWatermarkExec
  type EventTimeStats = streaming.EventTimeStats
  type TimestampAddInterval = expressions.TimeAdd

  trait StreamSource {
    def getStream: Option[SparkDataStream]
  }

  /** No column has this type. */
  val Variant: DataType = ObjectType(getClass)

  val whyNotStreams: Option[String] =
    Some("Spark 3.5 counts a stream's rows only in its own scans")

  val whyNotSets: Option[String] = Some("collect_set has another order in Spark 3.5")

  def planner(session: SparkSession): SparkPlanner = session.sessionState.planner

  def physicalPlan(session: SparkSession, optimized: LogicalPlan): SparkPlan =
    QueryExecution.prepareExecutedPlan(session, optimized)

  def maxBroadcastBytes(conf: SQLConf): Long = BroadcastExchangeExec.MAX_BROADCAST_TABLE_BYTES

  def isConstant(leaf: SparkPlan): Boolean = leaf match {
    case scan: RDDScanExec => scan.name == "OneRowRelation"
    case _ => false
  }

  def isRecursion(leaf: SparkPlan): Boolean = false

  def isRealTime(leaf: SparkPlan): Boolean = false

  def streamOf(node: FileSourceScanExec): Option[SparkDataStream] = None

  /** Whether Spark reads a Parquet column as a wider type than is stored. */
  val widensParquetTypes: Boolean = false

  def readsStream(node: SparkPlan): Boolean = node.isInstanceOf[v2.MicroBatchScanExec]

  def isSingle(joinType: JoinType): Boolean = false

  def tooManyRows: Throwable = new IllegalStateException("no join stands for a scalar subquery")

  def add(left: Expression, right: Expression, mode: EvalMode.Value): Expression =
    Add(left, right, mode)

  def modeOf(sum: Sum): EvalMode.Value = sum.evalMode

  def modeOf(e: BinaryArithmetic): EvalMode.Value =
    e.productIterator.collectFirst { case mode: EvalMode.Value => mode }.get

  def prefersGreatest(mode: Mode): Option[Boolean] = None

  def hasUsersSeed(e: Expression): Boolean = false

  def countedAs(clause: Instruction): Option[String] = None

  def commit(batch: BatchWrite, messages: Array[WriterCommitMessage], query: SparkPlan): Unit =
    batch.commit(messages)

  def arrowFromRows(frame: Dataset[_], plan: SparkPlan): RDD[Array[Byte]] =
    frame.toArrowBatchRdd(plan)

  def collectsLargeStrings(conf: SQLConf): Boolean = false

  def checksumsShuffles(conf: SQLConf): Boolean = false

  def parseJsonPath(path: String): Option[Seq[Any]] =
    Internals.parseJsonPath("org.apache.spark.sql.catalyst.expressions.JsonPathParser$", path)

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

  abstract class MapWriter extends ShuffleWriteProcessor {
    protected def writeMap(
        blocks: => TaskBlocks,
        dependency: ShuffleDependency[_, _, _],
        mapId: Long,
        task: TaskContext)(byManager: => MapStatus): MapStatus

    override def write(
        rdd: RDD[_],
        dependency: ShuffleDependency[_, _, _],
        mapId: Long,
        task: TaskContext,
        partition: Partition): MapStatus =
      writeMap(rdd.iterator(partition, task).asInstanceOf[TaskBlocks], dependency, mapId, task) {
        super.write(rdd, dependency, mapId, task, partition)
      }
  }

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
