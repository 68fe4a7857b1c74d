package io.serac.spark.source.iceberg

import scala.collection.compat._
import scala.jdk.CollectionConverters._

import _root_.io.serac.iceberg.{IcebergVersions, ScanMessages}
import org.apache.iceberg._
import org.apache.spark.sql.connector.expressions.filter.Predicate
import org.apache.spark.sql.connector.read.{Scan => SparkScan, SupportsRuntimeV2Filtering}

/**
 * The files that a scan reads, as `listed` before any runtime filter. Two are equal if they give
 * the same rows, and also the same tasks unless both may be resized.
 */
final class ScanFiles private[iceberg] (
    private[iceberg] val scan: SparkScan,
    private[iceberg] val internals: ScanInternals,
    private[iceberg] val listed: Seq[ScanTask],
    mayResize: Boolean) {
  import ScanFiles._

  private[iceberg] val table: Table = internals.table

  /** Captured now, because runtime filters change it. */
  val description: String = scan.description()

  lazy val rows: Long = listed.iterator.map(_.estimatedRowsCount()).sum
  lazy val bytes: Long = listed.iterator.map(_.sizeBytes()).sum

  /** Rows before any file was pruned. */
  lazy val tableRows: Long = math.max(total(SnapshotSummary.TOTAL_RECORDS_PROP), rows)

  /** Data files in the table's current snapshot. */
  def tableFiles: Long = total(SnapshotSummary.TOTAL_DATA_FILES_PROP)

  private def total(key: String): Long = {
    val summary = Option(table.currentSnapshot()).flatMap(snapshot => Option(snapshot.summary()))
    summary.flatMap(totals => Option(totals.get(key))).flatMap(_.toLongOption).getOrElse(0L)
  }

  /**
   * The filter goes to Iceberg's own scan object, and the files are read back from it: a
   * copy-on-write commit deletes exactly the files that this object then lists.
   */
  private[iceberg] def tasks(cores: Int, predicates: Seq[Predicate]): IndexedSeq[Seq[ScanTask]] =
    scan.synchronized {
      if (predicates.nonEmpty) {
        scan.asInstanceOf[SupportsRuntimeV2Filtering].filter(predicates.toArray)
      }
      if (mayResize) TaskSizing.groups(internals.tasks, cores) else internals.taskGroups
    }

  private lazy val identity: Any = {
    val read = internals.readConf
    val splitting = Option.unless(mayResize)(
      (read.splitSizeOption, read.splitSize, read.splitLookback, read.splitOpenFileCost))
    // Reusing another scan's rows would leave a copy-on-write scan's own files unfiltered.
    val owner = Option.when(internals.kind == ScanInternals.CopyOnWrite)(this.internals)
    val mapping = table.properties.get(TableProperties.DEFAULT_NAME_MAPPING)
    // Iceberg lists files in no fixed order, and a file that was added twice is read twice.
    val files = listed.groupMapReduce(identityOf)(_ => 1)(_ + _)
    (table.name, mapping, splitting, owner, files)
  }

  override def equals(other: Any): Boolean = other match {
    case that: ScanFiles => eq(that) || (hashCode == that.hashCode && identity == that.identity)
    case _ => false
  }

  override lazy val hashCode: Int = identity.hashCode
}

private object ScanFiles {

  /** The tasks of the other kinds decide the sizes of rewritten files, or come already split. */
  val Resizable: Set[String] = Set(ScanInternals.Query, ScanInternals.Incremental)

  def dataFile(task: ScanTask): DataFile = ScanMessages.dataFile(task)

  /** All about a task that its rows depend on, their metadata columns included. */
  private def identityOf(task: ScanTask): Any = {
    val content = task.asInstanceOf[ContentScanTask[DataFile]]
    val file = content.file
    val deletes = ScanMessages.deletes(task).asScala.map(d => (d.location, d.contentOffset)).toSet
    val change = Some(task).collect { case changed: ChangelogScanTask =>
      (changed.operation, changed.changeOrdinal, changed.commitSnapshotId)
    }
    val lineage = (
      file.specId,
      file.dataSequenceNumber,
      file.fileSequenceNumber,
      IcebergVersions.firstRowId(file))
    (file.location, content.start, content.length, deletes, change, lineage)
  }
}
