package io.serac.spark.source

import scala.collection.compat._
import scala.jdk.CollectionConverters._
import scala.jdk.OptionConverters._

import org.apache.iceberg.{BaseMetadataTable, ScanTask}
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.connector.expressions.filter.Predicate
import org.apache.spark.sql.connector.read.{InputPartition, Scan}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.DataType

import io.serac.iceberg.{EqualityKey, FieldMessages, ScanMessages}
import io.serac.proto
import io.serac.spark.Settings
import io.serac.spark.expressions.Types
import io.serac.spark.stage.{Feed, StageBuilder}

/**
 * A scan that Iceberg has planned and the engine can read. Two are equal if they read the same
 * columns of the same files; Iceberg's own equality rests on a 32-bit hash.
 */
final case class IcebergScan(private val files: ScanFiles, columns: Seq[ScanColumn]) {
  import files.{internals, table}

  def name: String = table.name()
  def description: String = files.description
  def rows: Long = files.rows
  def bytes: Long = files.bytes
  def tableRows: Long = files.tableRows
  def tableFiles: Long = files.tableFiles

  private def fields = columns.map(_.end)

  /** Starts the Scan message, with the columns read as these types. */
  def message(types: Seq[DataType]): proto.Scan.Builder = {
    val messages = new FieldMessages(table)
    val described = columns.lazyZip(types).map { (column, dataType) =>
      messages.field(column.field, column.positions, Types.toProto(dataType))
    }
    proto.Scan.newBuilder()
      .setHasNameMapping(messages.hasNameMapping)
      .addAllColumns(described.asJava)
      .addAllKeyColumns(SplitFeeds.keyColumns(table, fields, files.listed).asJava)
  }

  /** Prunes files by the predicates, then returns the splits of each task. */
  def tasks(session: SparkSession, predicates: Seq[Predicate]): IndexedSeq[Seq[ScanTask]] =
    files.tasks(session.sparkContext.defaultParallelism, predicates)

  def feeds(
      session: SparkSession,
      stage: StageBuilder,
      input: Int,
      tasks: IndexedSeq[Seq[ScanTask]]
  ): IndexedSeq[Seq[Feed]] = {
    val directIo = Option.when(Settings.DirectLocalRead(session.sessionState.conf))(internals.io)
    val feeds = new SplitFeeds(table, fields, directIo, input).of(session, tasks)
    if (feeds.exists(_.exists(_.isRemote))) {
      stage.useFiles(input, RemoteFiles(session.sparkContext, internals.io))
    }
    if (internals.readConf.localityEnabled) Locality.hint(internals.io, tasks, feeds) else feeds
  }

  private def whyNot(output: Seq[Attribute]): Option[String] =
    ScanMessages.whyNot(EqualityKey.schemasOf(table), fields.asJava, files.listed.asJava).toScala
      .orElse(FieldMessages.whyNot(table, fields.asJava).toScala)
      .orElse(NullStructs.whyNot(table, internals.projection))
      .orElse(output.find(column => !Types.isSupported(column.dataType))
        .map(column => s"column ${column.name} has the type ${column.dataType.sql}"))
}

object IcebergScan {

  /** Loads no class of Iceberg's, which may be absent. */
  def isIceberg(scan: Scan): Boolean =
    scan.getClass.getName.startsWith("org.apache.iceberg.spark.source.")

  /**
   * Returns the scan, or the reason why the engine cannot read it. With `keepsTasks`, its tasks and
   * their rows are stock's, in stock's order.
   */
  def ofBatch(
      scan: Scan,
      output: Seq[Attribute],
      keepsTasks: Boolean,
      conf: SQLConf): Either[String, IcebergScan] =
    checked(scan, output) { internals =>
      val mayResize = !keepsTasks && ScanFiles.Resizable(internals.kind) &&
        TaskSizing.applies(conf, internals.table, internals.readConf)
      new ScanFiles(scan, internals, internals.tasks, mayResize)
    }

  def ofMicroBatch(
      scan: Scan,
      output: Seq[Attribute],
      partitions: Seq[InputPartition]): Either[String, IcebergScan] =
    checked(scan, output)(new ScanFiles(scan, _, partitions.flatMap(ScanInternals.splitsOf), false))

  private def checked(scan: Scan, output: Seq[Attribute])(
      list: ScanInternals => ScanFiles): Either[String, IcebergScan] =
    for {
      _ <- ScanInternals.mismatch(scan).toLeft(())
      internals = new ScanInternals(scan)
      isMetadata = internals.table.isInstanceOf[BaseMetadataTable]
      _ <- Either.cond(!isMetadata, (), "it reads a metadata table")
      struct = internals.projection.asStruct()
      native = IcebergScan(list(internals), output.map(a => ScanColumn(struct.field(a.name))))
      _ <- native.whyNot(output).toLeft(())
    } yield native

  def fileCount(tasks: Seq[Seq[ScanTask]]): Int =
    tasks.iterator.flatten.map(ScanFiles.dataFile(_).location).toSet.size
}
