package io.serac.spark.planner.convert

import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution.{FileSourceScanExec, SparkPlan}
import org.apache.spark.sql.execution.datasources.v2.{BatchScanExec, MicroBatchScanExec}
import org.apache.spark.sql.serac.Version

import io.serac.spark.Settings
import io.serac.spark.nodes.{ScanNote, SeracScanExec}
import io.serac.spark.planner.{Availability, Switches}
import io.serac.spark.source.{SparkTasks, TableScan}
import io.serac.spark.source.files.FileScan
import io.serac.spark.source.iceberg.IcebergScan

/**
 * Scans that keep Spark's own node until their stage is converted, since Spark decides their tasks:
 * Iceberg's micro-batches, scans that are grouped for a storage-partitioned join, and buckets.
 */
private[planner] object LateScans {
  private val Verdict = TreeNodeTag[Either[String, TableScan]]("serac.microBatch")

  /** For Spark's node over an Iceberg table or files: the native scan, or why there is none. */
  def verdict(plan: SparkPlan): Option[Either[String, TableScan]] = plan match {
    case node: BatchScanExec =>
      node.runtimeFilters.collectFirst { case note: ScanNote => note.verdict }
    case node: MicroBatchScanExec
        if IcebergScan.isIceberg(node.scan) && Settings.isOn(node.conf) =>
      if (node.getTagValue(Verdict).isEmpty) node.setTagValue(Verdict, judge(node))
      node.getTagValue(Verdict)
    case node: FileSourceScanExec if Settings.isOn(node.conf) =>
      Some(FileScans.verdict(node).map(FileScan(node, _, keepsTasks = true)))
    case _ => None
  }

  private def judge(node: MicroBatchScanExec): Either[String, TableScan] = {
    val partitions = node.inputPartitions // a stream's own errors are the user's to see
    Switches.whyOff(
      node.conf,
      "Scan",
      "MicroBatchScan").orElse(Version.whyNotStreams).toLeft(()).flatMap { _ =>
      Availability.attempt(IcebergScan.ofMicroBatch(node.scan, node.output, partitions))
    }
  }

  def convert(plan: SparkPlan): Option[SeracScanExec] =
    verdict(plan).flatMap(_.toOption).map((plan, _)).collect {
      case (node: BatchScanExec, scan) =>
        val pruning = node.runtimeFilters.filterNot(_.isInstanceOf[ScanNote])
        SeracScanExec(node.output, scan, pruning, Nil, Some(new SparkTasks.Grouped(node)))
      case (node: MicroBatchScanExec, scan) =>
        SeracScanExec(node.output, scan, Nil, Nil, Some(new SparkTasks.MicroBatch(node)))
      case (node: FileSourceScanExec, scan) =>
        SeracScanExec(node.output, scan, FileScan.pruning(node))
    }
}
