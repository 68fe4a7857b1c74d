package io.serac.spark.planner.convert

import scala.collection.compat._

import org.apache.spark.TaskContext
import org.apache.spark.sql.execution.{RDDScanExec, SparkPlan, SQLExecutionRDD}
import org.apache.spark.sql.execution.datasources.v2.V2CommandExec
import org.apache.spark.sql.execution.exchange.{Exchange, ShuffleExchangeLike}
import org.apache.spark.sql.serac.Version
import org.apache.spark.storage.StorageLevel

import io.serac.spark.Settings
import io.serac.spark.nodes._
import io.serac.spark.planner.{Plans, Requirements, Switches}
import io.serac.spark.planner.adapt.MergeJoins
import io.serac.spark.stage.NodeMetrics

/** Lets the queries in `foreachBatch` take the engine's batches from the stream's own plan. */
private[planner] object BatchInputs {

  /** Marks the root of a micro-batch that has been converted. */
  def handOver(stock: SparkPlan, converted: SparkPlan): SparkPlan = converted match {
    case _: V2CommandExec => converted
    case _: Exchange if stock.conf.adaptiveExecutionEnabled => converted
    case _ if converted.supportsColumnar || !Plans.contains(stock)(Streams.includes) => converted
    case _ if !Plans.concernsSerac(converted) => converted
    case _ => SeracHandOverExec(converted)(stock)
  }

  /** Whether a leaf scans such a micro-batch. */
  def isHandedOver(leaf: SparkPlan): Boolean = planOf(leaf).isDefined

  /** The node that takes such a leaf's place, if any does. */
  def convert(leaf: SparkPlan): Option[SparkPlan] = (leaf, planOf(leaf)) match {
    case (scan: RDDScanExec, Some(plan)) if Requirements.of(leaf).file => withFileNames(scan, plan)
    case (_, Some(plan)) if Switches.whyOff(leaf.conf, "BatchInput").isEmpty =>
      SeracExec.behindRows(plan.child).map(SeracBatchInputExec(leaf)(_, new Original(leaf)))
    case _ => None
  }

  /** An RDD that someone has stored must be read as it is. */
  private def planOf(leaf: SparkPlan): Option[SeracHandOverExec] = leaf match {
    case scan: RDDScanExec if Settings.isOn(scan.conf) =>
      Some(scan.rdd)
        .filter(rdd => rdd.getStorageLevel == StorageLevel.NONE && !rdd.isCheckpointed)
        .collect { case query: SQLExecutionRDD => query.sqlRDD }
        .collect { case batch: HandedOverRDD => batch.plan }
    case _ => None
  }

  /**
   * Only Spark's readers tell `input_file_name()` its answer, and only in their own task. So the
   * batch runs as stock planned it, and its scans' rows are added to those that the stream reports.
   */
  private def withFileNames(scan: RDDScanExec, plan: SeracHandOverExec): Option[SparkPlan] =
    Option.when(!plan.stock.exists(isShuffle)) {
      val stock = FileScans.undo(MergeJoins.restore(plan.stock))
      def counts(root: SparkPlan) =
        root.collectLeaves().filter(Version.readsStream).map(_.metrics(NodeMetrics.Rows))
      val pairs = counts(stock).zip(counts(plan)).filter { case (from, to) => !from.eq(to) }
      val rows = stock.execute().mapPartitions { rows =>
        TaskContext.get().addTaskCompletionListener[Unit] { _ =>
          pairs.foreach { case (from, to) => to.add(from.value) }
        }
        rows
      }
      scan.copy(rdd = rows)
    }

  private def isShuffle(node: SparkPlan): Boolean = node.isInstanceOf[ShuffleExchangeLike]
}
