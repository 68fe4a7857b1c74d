package org.apache.spark.sql.serac

import org.apache.spark.{ShuffleDependency, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.scheduler.MapStatus
import org.apache.spark.shuffle.ShuffleWriteProcessor
import org.apache.spark.sql.{classic, Dataset, SparkSession}
import org.apache.spark.sql.catalyst.expressions.{Expression, RandStr, Uuid}
import org.apache.spark.sql.catalyst.expressions.aggregate.Mode
import org.apache.spark.sql.catalyst.plans.{JoinType, LeftSingle}
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.catalyst.trees.SQLQueryContext
import org.apache.spark.sql.connector.read.streaming.SparkDataStream
import org.apache.spark.sql.errors.QueryExecutionErrors
import org.apache.spark.sql.execution._
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.{DataType, VariantType}

import io.serac.spark.stage.TaskBlocks

/** The part of [[Version]] that is the same in Spark 4.0 and 4.1. */
trait Spark4 {
  type StreamSource = StreamSourceAwareSparkPlan
  type MapWriter = IteratorMapWriter

  val Variant: DataType = VariantType

  val whyNotStreams: Option[String] = None
  val whyNotSets: Option[String] = None

  def planner(session: SparkSession): SparkPlanner =
    session.asInstanceOf[classic.SparkSession].sessionState.planner

  def physicalPlan(session: SparkSession, optimized: LogicalPlan): SparkPlan =
    QueryExecution.prepareExecutedPlan(session.asInstanceOf[classic.SparkSession], optimized)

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

  /** Spark's own Arrow messages, made from a plan's rows. */
  def arrowFromRows(frame: Dataset[_], plan: SparkPlan): RDD[Array[Byte]] =
    frame.asInstanceOf[classic.Dataset[_]].toArrowBatchRdd(plan)

  def collectsLargeStrings(conf: SQLConf): Boolean = conf.arrowUseLargeVarTypes

}

/** A writer takes the blocks itself, or has `byManager` write them as records. */
abstract class IteratorMapWriter extends ShuffleWriteProcessor {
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
