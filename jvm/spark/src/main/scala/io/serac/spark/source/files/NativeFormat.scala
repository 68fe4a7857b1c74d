package io.serac.spark.source.files

import org.apache.hadoop.conf.Configuration
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.datasources.{FileFormat, PartitionedFile}
import org.apache.spark.sql.internal.SQLConf

import io.serac.proto
import io.serac.spark.expressions.ExpressionSerializer
import io.serac.spark.stage.Feed

/** A scan that is about to run, with the Hadoop settings that Spark's reader would have. */
final case class Reading(
    node: FileSourceScanExec,
    hadoop: Configuration,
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

  /** What is fetched ahead for a split that the engine does not read itself. */
  def remote(file: PartitionedFile): Feed.Remote =
    Feed.Remote(file.urlEncodedPath, file.fileSize, file.start, file.length)
}

object NativeFormat {
  private val all: Seq[NativeFormat] = Seq(
    ParquetFormat
  )

  def of(format: FileFormat): Option[NativeFormat] = all.find(_.reads(format))
}
