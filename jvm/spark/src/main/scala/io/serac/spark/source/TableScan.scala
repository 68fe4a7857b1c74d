package io.serac.spark.source

import org.apache.spark.SparkContext
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.expressions.{Expression, SortOrder}
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.connector.read.InputPartition
import org.apache.spark.sql.connector.read.streaming.SparkDataStream
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.types.DataType

import io.serac.proto
import io.serac.spark.stage.{Feed, StageBuilder}

/**
 * What a table format gives the planner for a scan that the engine can read. Spark reuses one
 * scan's rows for an equal one, so two may be equal only if they give the same rows.
 */
trait TableScan {
  def name: String
  def description: String

  /** Estimates for the files that are left before any runtime filter. */
  def rows: Long
  def bytes: Long
  def fileCount: Int

  /** Rows before any file was pruned. */
  def tableRows: Long

  /** Whether the files store a column, so that its fields can be read apart. */
  def isStored(column: Int): Boolean

  /** The same scan with other columns, which are given in terms of this one's. */
  def select(columns: Seq[ScanColumn]): TableScan

  /** Whether reading fewer columns costs less. */
  def isColumnar: Boolean = true

  /** How the rows are partitioned and sorted, if the tasks are a table's buckets. */
  def buckets: Option[(Partitioning, Seq[SortOrder])] = None

  /** Whether these are a stream's new rows, and which stream's if Spark says. */
  def isStreaming: Boolean = false
  def stream: Option[SparkDataStream] = None

  /** The format's own metrics, by name. */
  def metrics(spark: SparkContext): Map[String, SQLMetric]

  /** Lists the files, and describes them to the tasks that will read them. */
  def read(request: TableScan.Request): TableScan.Work
}

object TableScan {

  /**
   * @param types
   *   what each column is read as
   * @param planned
   *   each task's partitions if Spark has decided them; else the scan prunes by `pruning`, whose
   *   subqueries have run
   */
  final case class Request(
      session: SparkSession,
      stage: StageBuilder,
      input: Int,
      types: Seq[DataType],
      metrics: Map[String, SQLMetric],
      pruning: Seq[Expression],
      planned: Option[IndexedSeq[Seq[InputPartition]]])

  /**
   * @param message
   *   has the columns and the formats
   * @param remote
   *   serves the files that the engine does not read itself
   * @param metrics
   *   the values that the driver knows, by name
   */
  final case class Work(
      message: proto.Scan.Builder,
      tasks: IndexedSeq[Seq[Feed]],
      remote: Option[RemoteFiles],
      metrics: Map[String, Long])
}
