package io.serac.spark.source.iceberg

import java.util.{List => JavaList}
import java.util.function.Supplier

import scala.collection.compat._
import scala.jdk.CollectionConverters._

import org.apache.iceberg.{Scan => PlannedScan, ScanTask, ScanTaskGroup, Schema, Table}
import org.apache.iceberg.io.FileIO
import org.apache.iceberg.spark.SparkReadConf
import org.apache.spark.sql.connector.read.{InputPartition, Scan}

import io.serac.spark.source.iceberg.Members.{call, field, hasMethod, method, optional, recent}

/** Serac's reflection into Iceberg's scans, which are package-private. */
private final class ScanInternals(scan: Scan) {
  import ScanInternals._

  val kind: String = scan.getClass.getSimpleName

  if (IcebergRelease.running.isNewer) findLateMembers()

  /** Looks up now, while a missing one is a fallback, those that planning does not use. */
  private def findLateMembers(): Unit = {
    val partition = scan.getClass.getClassLoader
      .loadClass(s"${scan.getClass.getPackageName}.SparkInputPartition")
    Seq[AnyRef](io, readConf, method(scan, "taskGroups"), partition.getMethod("taskGroup")): Unit
  }

  def table: Table = field(scan, "table")

  def projection: Schema =
    optional[Schema](scan, "projection").getOrElse(field[Schema](scan, "expectedSchema"))

  def readConf: SparkReadConf = field(scan, "readConf")

  /** The scan's own FileIO, whose credentials may differ from the table's. */
  def io: FileIO =
    if (kind == Changelog) Option(field[PlannedScan[_, _, _]](scan, "scan")).fold(table.io)(ioOf)
    else recent[Supplier[FileIO]](scan, "fileIO").fold(table.io)(_.get())

  private def ioOf(planned: PlannedScan[_, _, _]): FileIO =
    if (hasMethod(planned.getClass, "fileIO")) planned.fileIO().get() else table.io

  /** Whole files where the scan has them, else splits. Runtime filtering changes the answer. */
  def tasks: Seq[ScanTask] =
    if (kind == Changelog || kind == Staged) taskGroups.flatten
    else call[JavaList[ScanTask]](scan, "tasks").asScala.toVector

  /** The splits of each of stock's tasks. Runtime filtering changes the answer. */
  def taskGroups: IndexedSeq[Seq[ScanTask]] =
    call[JavaList[ScanTaskGroup[ScanTask]]](scan, "taskGroups").asScala.toVector.map(splits)
}

private object ScanInternals {
  val Query: String = "SparkBatchQueryScan"
  val Incremental: String = "SparkIncrementalAppendScan"
  val Changelog: String = "SparkChangelogScan"
  val CopyOnWrite: String = "SparkCopyOnWriteScan"
  val Staged: String = "SparkStagedScan"

  /** Says why the members of a scan cannot be trusted, if they cannot. */
  def mismatch(scan: Scan): Option[String] = {
    val kind = scan.getClass.getSimpleName
    Option.unless(Set(Query, Incremental, Changelog, CopyOnWrite, Staged)(kind))(
      s"$kind is not a kind of scan that Serac knows")
  }

  def splitsOf(partition: InputPartition): Seq[ScanTask] = splits(call(partition, "taskGroup"))

  def splits(group: ScanTaskGroup[ScanTask]): Seq[ScanTask] = group.tasks().asScala.toVector
}
