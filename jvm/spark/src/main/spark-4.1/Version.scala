package org.apache.spark.sql.serac

import java.util.ArrayList

import org.apache.spark.{Partitioner, ShuffleDependency, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.scheduler.MapStatus
import org.apache.spark.shuffle.ShuffleWriteProcessor
import org.apache.spark.sql.{classic, Dataset, SparkSession}
import org.apache.spark.sql.catalyst.expressions
import org.apache.spark.sql.catalyst.expressions.{
  Add, BinaryArithmetic, EvalMode, Expression, NumericEvalContext, RandStr, Uuid
}
import org.apache.spark.sql.catalyst.expressions.aggregate.{Mode, Sum}
import org.apache.spark.sql.catalyst.plans.{JoinType, LeftSingle}
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.catalyst.plans.logical.MergeRows._
import org.apache.spark.sql.catalyst.trees.SQLQueryContext
import org.apache.spark.sql.connector.read.streaming.SparkDataStream
import org.apache.spark.sql.connector.write.{BatchWrite, MergeSummaryImpl, WriterCommitMessage}
import org.apache.spark.sql.errors.QueryExecutionErrors
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanHelper
import org.apache.spark.sql.execution.datasources.v2.{MergeRowsExec, RealTimeStreamScanExec}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.{DataType, VariantType}
import org.apache.spark.storage.BlockManagerId

import io.serac.spark.stage.TaskBlocks

/** Spark 4.1's side of what differs in plans. Each version's folder defines the same names. */
object Version extends AdaptiveSparkPlanHelper {
  type Grouping = joins.StoragePartitionJoinParams
  type StatefulOperator = streaming.operators.stateful.StatefulOperator
  type Watermark = streaming.operators.stateful.EventTimeWatermarkExec
  type EventTimeStats = streaming.operators.stateful.EventTimeStats
  type TimestampAddInterval = expressions.TimestampAddInterval
  type StreamSource = StreamSourceAwareSparkPlan

  val Variant: DataType = VariantType

  val whyNotStreams: Option[String] = None
  val whyNotSets: Option[String] = None

  def planner(session: SparkSession): SparkPlanner =
    session.asInstanceOf[classic.SparkSession].sessionState.planner

  def physicalPlan(session: SparkSession, optimized: LogicalPlan): SparkPlan =
    QueryExecution.prepareExecutedPlan(session.asInstanceOf[classic.SparkSession], optimized)

  def maxBroadcastBytes(conf: SQLConf): Long = conf.maxBroadcastTableSizeInBytes

  /** Whether a leaf stands for no row, or for the one row of a query without FROM. */
  def isConstant(leaf: SparkPlan): Boolean =
    leaf.isInstanceOf[OneRowRelationExec] || leaf.isInstanceOf[EmptyRelationExec]

  def isRecursion(leaf: SparkPlan): Boolean = leaf.isInstanceOf[UnionLoopExec]

  def isRealTime(leaf: SparkPlan): Boolean = leaf.isInstanceOf[RealTimeStreamScanExec]

  def streamOf(node: FileSourceScanExec): Option[SparkDataStream] = node.stream

  /** Whether Spark reads a Parquet column as a wider type than is stored. */
  val widensParquetTypes: Boolean = true

  def readsStream(node: SparkPlan): Boolean = node match {
    case source: StreamSource => source.getStream.isDefined
    case _ => false
  }

  /** Whether a join stands for a scalar subquery. */
  def isSingle(joinType: JoinType): Boolean = joinType == LeftSingle

  def tooManyRows: Throwable = QueryExecutionErrors.scalarSubqueryReturnsMultipleRows()

  def add(left: Expression, right: Expression, mode: EvalMode.Value): Expression =
    Add(left, right, NumericEvalContext(mode))

  def modeOf(sum: Sum): EvalMode.Value = sum.evalContext.evalMode

  def modeOf(e: BinaryArithmetic): EvalMode.Value = e.evalMode

  /** Whether the greatest or the least value wins a tie, if the query says. */
  def prefersGreatest(mode: Mode): Option[Boolean] = mode.reverseOpt.map(!_)

  /** Analysis gives every `uuid` a seed, and leaves only the query's text to tell whose it is. */
  def hasUsersSeed(e: Expression): Boolean = e match {
    case random: RandStr => !random.hideSeed
    case uuid: Uuid =>
      uuid.origin.context match {
        case sql: SQLQueryContext => !sql.fragment.equalsIgnoreCase("uuid()")
        case _ => true
      }
    case _ => false
  }

  /** What a MERGE's metrics call the rows of a clause. */
  def countedAs(clause: Instruction): Option[String] = Some(clause match {
    case Keep(Copy, _, _) => "Copied"
    case Keep(Insert, _, _) => "Inserted"
    case Keep(Update, _, _) | _: Split => "Updated"
    case Keep(Delete, _, _) | _: Discard => "Deleted"
  })

  def commit(batch: BatchWrite, messages: Array[WriterCommitMessage], query: SparkPlan): Unit =
    collectFirst(query) { case merge: MergeRowsExec => merge.metrics } match {
      case None => batch.commit(messages)
      case Some(counts) =>
        def rows(kind: String) = counts(s"numTargetRows$kind").value
        val summary = MergeSummaryImpl(
          rows("Copied"),
          rows("Deleted"),
          rows("Updated"),
          rows("Inserted"),
          rows("MatchedUpdated"),
          rows("MatchedDeleted"),
          rows("NotMatchedBySourceUpdated"),
          rows("NotMatchedBySourceDeleted")
        )
        batch.commit(messages, summary)
    }

  /** Spark's own Arrow messages, made from a plan's rows. */
  def arrowFromRows(frame: Dataset[_], plan: SparkPlan): RDD[Array[Byte]] =
    frame.asInstanceOf[classic.Dataset[_]].toArrowBatchRdd(plan)

  def collectsLargeStrings(conf: SQLConf): Boolean = conf.arrowUseLargeVarTypes

  /** Whether Spark compares the rows of a map task that runs again with those of its first run. */
  def checksumsShuffles(conf: SQLConf): Boolean =
    conf.shuffleOrderIndependentChecksumEnabled || conf.shuffleChecksumMismatchFullRetryEnabled

  private[serac] def shuffleDependency(
      blocks: RDD[(Int, Array[Byte])],
      partitioner: Partitioner,
      writer: MapWriter,
      conf: SQLConf): ShuffleDependency[Int, Array[Byte], Array[Byte]] =
    new ShuffleDependency(
      blocks,
      partitioner,
      BlockSerializer,
      shuffleWriterProcessor = writer,
      checksumMismatchFullRetryEnabled = conf.shuffleChecksumMismatchFullRetryEnabled)

  private[serac] def mapStatus(
      location: BlockManagerId,
      sizes: Array[Long],
      mapId: Long,
      checksum: Long): MapStatus = MapStatus(location, sizes, mapId, checksum)

  /** A writer takes the blocks itself, or has `byManager` write them as records. */
  abstract class MapWriter extends ShuffleWriteProcessor {
    protected def writeMap(
        blocks: => TaskBlocks,
        dependency: ShuffleDependency[_, _, _],
        mapId: Long,
        task: TaskContext)(byManager: => MapStatus): MapStatus

    override def write(
        inputs: Iterator[_],
        dependency: ShuffleDependency[_, _, _],
        mapId: Long,
        mapIndex: Int,
        task: TaskContext): MapStatus =
      writeMap(inputs.asInstanceOf[TaskBlocks], dependency, mapId, task) {
        super.write(inputs, dependency, mapId, mapIndex, task)
      }
  }

  /** A node that prints as another plan, followed by notes. */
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
        printOutputColumns: Boolean,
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
        printOutputColumns,
        indent)
      notes.foreach(note => append("   " * (indent + depth) + note + "\n"))
    }
  }
}
