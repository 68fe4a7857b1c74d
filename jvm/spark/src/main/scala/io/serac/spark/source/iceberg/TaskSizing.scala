package io.serac.spark.source.iceberg

import scala.jdk.CollectionConverters._

import org.apache.iceberg.TableProperties
import org.apache.iceberg.io.CloseableIterable
import org.apache.iceberg.{ScanTask, Table}
import org.apache.iceberg.spark.SparkReadConf
import org.apache.iceberg.util.TableScanUtil
import org.apache.spark.sql.internal.SQLConf

import io.serac.spark.Settings

/** Iceberg aims at 200 tasks whatever the size. This aims at one per core. */
private object TaskSizing {
  private val SmallestTaskBytes = 8L << 20

  /**
   * A few files cost what Iceberg says, which spreads them over the cores. Many cost as little as
   * this, since the engine opens a file quickly and fetches the next ones ahead.
   */
  private val LeastFileCostBytes = 256L << 10

  private val Parallelism = "spark.sql.iceberg.read.adaptive-split-size.parallelism"
  private val Adaptive = "spark.sql.iceberg.read.adaptive-split-size.enabled"

  /** False if it is turned off, or if the user has said anything about how to split the table. */
  def applies(conf: SQLConf, table: Table, read: SparkReadConf): Boolean = {
    val options = Seq(read.splitSizeOption, read.splitLookbackOption, read.splitOpenFileCostOption)
    val properties = Seq(TableProperties.SPLIT_LOOKBACK, TableProperties.SPLIT_OPEN_FILE_COST)
    val userChose = options.exists(_ != null) || properties.exists(table.properties.containsKey) ||
      read.splitSize != TableProperties.SPLIT_SIZE_DEFAULT || !read.adaptiveSplitSizeEnabled ||
      Seq(Parallelism, Adaptive).exists(conf.contains)
    Settings.TaskSizing(conf) && !userChose
  }

  /** Splits whole files, and packs the splits into tasks. */
  def groups(files: Seq[ScanTask], cores: Int): IndexedSeq[Seq[ScanTask]] = {
    val share = TableProperties.SPLIT_SIZE_DEFAULT / 2 * cores / math.max(files.size, 1)
    val fileCost = share.min(TableProperties.SPLIT_OPEN_FILE_COST_DEFAULT).max(LeastFileCostBytes)
    val weight = files.iterator.map(file => math.max(file.sizeBytes, fileCost)).sum
    // Rounded up by a file's cost, so that the last few small files make no task of their own.
    val perCore = weight / cores + fileCost
    val size = math.min(math.max(perCore, SmallestTaskBytes), TableProperties.SPLIT_SIZE_DEFAULT)
    val all = CloseableIterable.withNoopClose(files.asJava)
    TableScanUtil.planTaskGroups(all, size, TableProperties.SPLIT_LOOKBACK_DEFAULT, fileCost)
      .asScala.map(ScanInternals.splits).toVector
  }
}
