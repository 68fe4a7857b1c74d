package io.serac.spark.source.files

import org.apache.hadoop.conf.Configuration
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.datasources.{FileFormat, PartitionedFile}
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.sources.Filter

import io.serac.proto
import io.serac.spark.expressions.ExpressionSerializer
import io.serac.spark.stage.Feed

/**
 * A scan that is about to run, with the Hadoop settings and the pushed filters that Spark's reader
 * would have, and its splits in their tasks' order.
 */
final case class Reading(
    node: FileSourceScanExec,
    hadoop: Configuration,
    filters: Seq[Filter],
    splits: Seq[PartitionedFile],
    ignoresCorruptFiles: Boolean,
    metrics: Map[String, SQLMetric],
    serializer: ExpressionSerializer) {
  def conf: SQLConf = node.conf
}

/** A format of Spark's file source that the engine reads. Its splits are Spark's own. */
trait NativeFormat {
  def reads(format: FileFormat): Boolean

  /** Why the engine cannot run a scan, by its options and its columns. */
  def whyNot(node: FileSourceScanExec): Option[String]

  /** Sets the message's file format. Its first columns are the scan's required ones. */
  def describe(reading: Reading, message: proto.Scan.Builder): Unit

  /** Whether the fields of a struct are read apart, and Spark's reader numbers a file's rows. */
  def isColumnar: Boolean = false

  /** Whether small tasks must stay apart. */
  def keepsTasks(node: FileSourceScanExec): Boolean = false

  /** The titles of the format's own counters, by name. */
  def counters: Map[String, String] = Map.empty

  /** What is fetched ahead for a split that the engine does not read itself. */
  def remote(file: PartitionedFile): Feed.Remote =
    Feed.Remote(file.urlEncodedPath, file.fileSize, file.start, file.length)
}

object NativeFormat {
  private val all: Seq[NativeFormat] = Seq(
    CsvFormat,
    JsonFormat,
    TextFormat,
    ParquetFormat
  )

  def of(format: FileFormat): Option[NativeFormat] = all.find(_.reads(format))
}
