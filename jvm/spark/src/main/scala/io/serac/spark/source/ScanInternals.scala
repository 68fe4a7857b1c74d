package io.serac.spark.source

import java.util.{List => JavaList}
import java.util.function.Supplier

import scala.jdk.CollectionConverters._

import org.apache.iceberg.{
  IcebergBuild, Scan => PlannedScan, ScanTask, ScanTaskGroup, Schema, Table
}
import org.apache.iceberg.io.FileIO
import org.apache.spark.sql.connector.read.Scan

/** All of Serac's reflection into Iceberg, whose scan classes are package-private. */
private final class ScanInternals(scan: Scan) {
  private def base(name: String) =
    scan.getClass.getClassLoader.loadClass(IcebergScan.Package + name)

  private def call[T](owner: String, name: String): T = {
    val method = base(owner).getDeclaredMethod(name)
    method.setAccessible(true)
    method.invoke(scan).asInstanceOf[T]
  }

  def table: Table = call("SparkScan", "table")

  def projection: Schema = call("SparkScan", "projection")

  /** The scan's own FileIO, whose credentials may differ from the table's. */
  def io: FileIO = {
    val field = base("SparkScan").getDeclaredField("fileIO")
    field.setAccessible(true)
    field.get(scan).asInstanceOf[Supplier[FileIO]].get()
  }

  /** Null for a table without a snapshot. */
  def planned: PlannedScan[_, _, _] = call("SparkPartitioningAwareScan", "scan")

  /** Whole files. Runtime filtering changes this and `taskGroups`. */
  def tasks: JavaList[ScanTask] = call("SparkPartitioningAwareScan", "tasks")

  def taskGroups: Seq[ScanTaskGroup[ScanTask]] =
    call[JavaList[ScanTaskGroup[ScanTask]]]("SparkScan", "taskGroups").asScala.toSeq
}

private object ScanInternals {
  private val Version = "1.12."

  /** Says why the members above cannot be trusted, if they cannot. */
  lazy val mismatch: Option[String] = Option.when(!IcebergBuild.version().startsWith(Version))(
    s"Serac knows Iceberg ${Version}x, and this is ${IcebergBuild.version()}"
  )
}
