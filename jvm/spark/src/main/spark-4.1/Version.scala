package org.apache.spark.sql.serac

import java.util.ArrayList

import org.apache.spark.{Partitioner, ShuffleDependency}
import org.apache.spark.rdd.RDD
import org.apache.spark.scheduler.MapStatus
import org.apache.spark.sql.catalyst.expressions
import org.apache.spark.sql.catalyst.expressions.{
  Add, BinaryArithmetic, EvalMode, Expression, NumericEvalContext
}
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum
import org.apache.spark.sql.catalyst.expressions.json.JsonPathParser
import org.apache.spark.sql.catalyst.plans.logical.MergeRows._
import org.apache.spark.sql.connector.write.{BatchWrite, MergeSummaryImpl, WriterCommitMessage}
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanHelper
import org.apache.spark.sql.execution.datasources.v2.{MergeRowsExec, RealTimeStreamScanExec}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.storage.BlockManagerId

/** Spark 4.1's side of what differs in plans. Each version's folder defines the same names. */
object Version extends Spark4 with AdaptiveSparkPlanHelper {
  type Grouping = joins.StoragePartitionJoinParams
  type StatefulOperator = streaming.operators.stateful.StatefulOperator
  type Watermark = streaming.operators.stateful.EventTimeWatermarkExec
  type EventTimeStats = streaming.operators.stateful.EventTimeStats
  type TimestampAddInterval = expressions.TimestampAddInterval

  def maxBroadcastBytes(conf: SQLConf): Long = conf.maxBroadcastTableSizeInBytes

  /** Whether a leaf stands for no row, or for the one row of a query without FROM. */
  def isConstant(leaf: SparkPlan): Boolean =
    leaf.isInstanceOf[OneRowRelationExec] || leaf.isInstanceOf[EmptyRelationExec]

  def isRecursion(leaf: SparkPlan): Boolean = leaf.isInstanceOf[UnionLoopExec]

  def isRealTime(leaf: SparkPlan): Boolean = leaf.isInstanceOf[RealTimeStreamScanExec]

  def add(left: Expression, right: Expression, mode: EvalMode.Value): Expression =
    Add(left, right, NumericEvalContext(mode))

  def modeOf(sum: Sum): EvalMode.Value = sum.evalContext.evalMode

  def modeOf(e: BinaryArithmetic): EvalMode.Value = e.evalMode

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

  def parseJsonPath(path: String): Option[Seq[Any]] = JsonPathParser.parse(path)

  /** Whether a split into characters drops those past its limit. */
  def truncatesSplits: Boolean = SQLConf.get.getConf(SQLConf.LEGACY_TRUNCATE_FOR_EMPTY_REGEX_SPLIT)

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
