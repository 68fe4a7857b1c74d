package io.serac.spark.source

import scala.jdk.CollectionConverters._
import scala.jdk.OptionConverters._

import org.apache.iceberg.{Scan => PlannedScan, ScanTask, SnapshotSummary, TableProperties}
import org.apache.iceberg.io.CloseableIterable
import org.apache.iceberg.types.Types.NestedField
import org.apache.iceberg.util.TableScanUtil
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.connector.expressions.filter.Predicate
import org.apache.spark.sql.connector.read.{Scan, SupportsRuntimeV2Filtering}

import io.serac.iceberg.{FieldMessages, ScanMessages}
import io.serac.proto
import io.serac.spark.Settings
import io.serac.spark.expressions.Types
import io.serac.spark.stage.{Feed, StageBuilder}

/**
 * A scan that Iceberg has planned and the engine can read. Two are equal if they read the same
 * fields of the same files; Iceberg's own equality rests on a 32-bit hash.
 */
final class IcebergScan private (scan: Scan, output: Seq[Attribute]) {
  private val internals = new ScanInternals(scan)
  private val table = internals.table
  private val files = internals.tasks.asScala.toVector
  private val fields: Seq[NestedField] = {
    val projection = internals.projection
    output.map(column => projection.asStruct().field(column.name))
  }

  val name: String = table.name()

  /** Captured now, because runtime filters change it. */
  val description: String = scan.description()

  lazy val rows: Long = files.iterator.map(_.estimatedRowsCount()).sum
  lazy val bytes: Long = files.iterator.map(_.sizeBytes()).sum

  /** Rows before any file was pruned. */
  lazy val tableRows: Long = {
    val summary = Option(table.currentSnapshot()).flatMap(snapshot => Option(snapshot.summary()))
    val total = summary.flatMap(s => Option(s.get(SnapshotSummary.TOTAL_RECORDS_PROP)))
    total.flatMap(_.toLongOption).fold(rows)(math.max(_, rows))
  }

  private lazy val identity = (name, fields, files.map(_.asFileScanTask().file().location()))

  override def equals(other: Any): Boolean = other match {
    case that: IcebergScan => eq(that) || (hashCode == that.hashCode && identity == that.identity)
    case _ => false
  }

  override lazy val hashCode: Int = identity.hashCode

  /** Starts the Scan message, with all the output's columns. */
  def message: proto.Scan.Builder = {
    val types = output.map(a => Types.toProto(a.dataType))
    val columns = new FieldMessages(table)
    proto.Scan.newBuilder()
      .setHasNameMapping(columns.hasNameMapping)
      .addAllColumns(fields.lazyZip(types).map(columns.field).asJava)
  }

  /** Prunes files by the predicates, then returns each task's feeds and the number of files. */
  def plan(
      session: SparkSession,
      stage: StageBuilder,
      input: Int,
      predicates: Seq[Predicate]
  ): (IndexedSeq[Seq[Feed]], Int) = synchronized {
    if (predicates.nonEmpty)
      scan.asInstanceOf[SupportsRuntimeV2Filtering].filter(predicates.toArray)
    val directIo = Option.when(Settings.DirectLocalRead(session.sessionState.conf))(internals.io)
    val feeds = new SplitFeeds(table, fields, directIo, input)
    val tasks = groups(session).toIndexedSeq.map(_.map(feeds.of))
    if (tasks.exists(_.exists(_.remote.nonEmpty))) {
      stage.useFiles(input, RemoteFiles(session.sparkContext, internals.io))
    }
    (tasks, internals.tasks.size)
  }

  /** Iceberg aims at 200 tasks whatever the size. Aim at one per core, unless the user chose. */
  private def groups(session: SparkSession): Seq[Seq[ScanTask]] = {
    val conf = session.sessionState.conf
    val planned: PlannedScan[_, _, _] = internals.planned
    val keepIcebergs = planned == null || !Settings.TaskSizing(conf) ||
      planned.targetSplitSize() != TableProperties.SPLIT_SIZE_DEFAULT ||
      IcebergScan.SplitSettings.exists(conf.contains)
    val groups = if (keepIcebergs) {
      internals.taskGroups
    } else {
      val tasks = internals.tasks
      val fileCost = planned.splitOpenFileCost()
      val weight = tasks.asScala.iterator.map(task => math.max(task.sizeBytes(), fileCost)).sum
      val perCore = weight / session.sparkContext.defaultParallelism + 1
      val size =
        math.min(math.max(perCore, IcebergScan.SmallestTaskBytes), planned.targetSplitSize())
      TableScanUtil
        .planTaskGroups(
          CloseableIterable.withNoopClose(tasks),
          size,
          planned.splitLookback(),
          fileCost)
        .asScala
        .toSeq
    }
    groups.map(_.tasks().asScala.toSeq)
  }
}

object IcebergScan {
  private[source] val Package = "org.apache.iceberg.spark.source."
  private val SmallestTaskBytes = 8L << 20
  private val SplitSettings = Seq(
    "spark.sql.iceberg.read.adaptive-split-size.enabled",
    "spark.sql.iceberg.read.adaptive-split-size.parallelism"
  )

  /** Loads no class of Iceberg's, which may be absent. */
  def isIceberg(scan: Scan): Boolean = scan.getClass.getName.startsWith(Package)

  /** Returns the scan, or the reason why the engine cannot read it. */
  def apply(scan: Scan, output: Seq[Attribute]): Either[String, IcebergScan] =
    for {
      _ <- ScanInternals.mismatch.toLeft(())
      kind = scan.getClass.getSimpleName
      _ <- Either.cond(kind == "SparkBatchQueryScan", (), s"$kind is not a plain batch read")
      native = new IcebergScan(scan, output)
      _ <- ScanMessages.whyNot(native.fields.asJava, native.files.asJava).toScala.toLeft(())
      _ <- FieldMessages.whyNot(native.table, native.fields.asJava).toScala.toLeft(())
      _ <- output.find(column => !Types.isSupported(column.dataType))
        .map(column => s"column ${column.name} has the type ${column.dataType.sql}")
        .toLeft(())
    } yield native
}
