package io.serac.spark.source.iceberg

import scala.collection.compat._
import scala.jdk.CollectionConverters._
import scala.jdk.OptionConverters._

import org.apache.iceberg.{BaseMetadataTable, MetadataColumns, ScanTask}
import org.apache.spark.SparkContext
import org.apache.spark.sql.catalyst.expressions.{
  Attribute, DynamicPruningExpression, Expression, Literal
}
import org.apache.spark.sql.connector.expressions.filter.Predicate
import org.apache.spark.sql.connector.read.{InputPartition, Scan}
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.serac.{ClusterSize, Internals}
import org.apache.spark.sql.types.DataType

import io.serac.iceberg.{EqualityKey, FieldMessages, Promotions, ScanMessages}
import io.serac.proto
import io.serac.spark.Settings
import io.serac.spark.expressions.Types
import io.serac.spark.source.{ParquetFiles, RemoteFiles, ScanColumn, TableScan}
import io.serac.spark.stage.NodeMetrics

/**
 * A scan that Iceberg has planned and the engine can read. Two are equal if they read the same
 * columns of the same files; Iceberg's own equality rests on a 32-bit hash.
 */
final case class IcebergScan(private val files: ScanFiles, private val columns: Seq[IcebergColumn])
    extends TableScan {
  import files.{internals, table}

  override def name: String = table.name()
  override def description: String = files.description
  override def rows: Long = files.rows
  override def bytes: Long = files.bytes
  override def fileCount: Int = files.listed.size

  override def tableRows: Long = files.tableRows

  private def fields = columns.map(_.end)

  override def isStored(column: Int): Boolean =
    !MetadataColumns.isMetadataColumn(columns(column).field.fieldId)

  /** Whether some schema of the table has a wider type in a column. */
  def isPromoted(column: Int): Boolean =
    Promotions.hasWiderType(table.schemas().values(), columns(column).end)

  override def select(chosen: Seq[ScanColumn]): TableScan = copy(columns = chosen.map {
    case ScanColumn.Field(i, path) => columns(i).copy(path = columns(i).path ++ path)
    case ScanColumn.File => IcebergColumn(MetadataColumns.FILE_PATH)
    case ScanColumn.SplitStart => IcebergColumn(ScanMessages.SPLIT_START)
    case ScanColumn.SplitLength => IcebergColumn(ScanMessages.SPLIT_LENGTH)
  })

  override def metrics(spark: SparkContext): Map[String, SQLMetric] =
    files.scan.supportedCustomMetrics().map { metric =>
      metric.name -> SQLMetrics.createV2CustomMetric(spark, metric)
    }.toMap

  override def read(request: TableScan.Request): TableScan.Work = {
    import request.session
    val conf = session.sessionState.conf
    val tasks = request.planned.map(_.map(_.flatMap(ScanInternals.splitsOf)))
      .getOrElse(files.tasks(ClusterSize.cores(session.sparkContext), predicates(request.pruning)))
    val directIo = Option.when(Settings.DirectLocalRead(conf))(internals.io)
    val feeds = new SplitFeeds(table, fields, directIo, request.input).of(session, tasks)
    val remote = Option.when(feeds.exists(_.exists(_.isRemote)))(internals.io)
    val parquet = ParquetFiles.message(conf)
    if (Settings.Cache(conf)) parquet.setCacheScope(CacheScope.of(name, remote))
    TableScan.Work(
      message(request.types).setParquet(parquet),
      if (internals.readConf.localityEnabled) Locality.hint(internals.io, tasks, feeds) else feeds,
      remote.map(io => RemoteFiles(session.sparkContext, new PackedFileIO(io))),
      driverMetrics(tasks)
    )
  }

  private def predicates(pruning: Seq[Expression]): Seq[Predicate] = pruning.flatMap {
    case DynamicPruningExpression(filter) if filter != Literal.TrueLiteral =>
      Internals.pruningPredicate(filter)
    case _ => None
  }

  private def message(types: Seq[DataType]): proto.Scan.Builder = {
    val messages = new FieldMessages(table)
    val described = columns.lazyZip(types).map { (column, dataType) =>
      messages.field(column.field, column.positions, Types.toProto(dataType))
    }
    val own = proto.IcebergTable.newBuilder()
      .setHasNameMapping(messages.hasNameMapping)
      .addAllKeyColumns(SplitFeeds.keyColumns(table, fields, files.listed).asJava)
    proto.Scan.newBuilder().addAllColumns(described.asJava).setIceberg(own)
  }

  private def driverMetrics(tasks: Seq[Seq[ScanTask]]): Map[String, Long] = {
    val read = tasks.iterator.flatten.map(ScanFiles.dataFile(_).location).toSet.size.toLong
    files.scan.reportDriverMetrics().map(metric => metric.name -> metric.value).toMap ++
      Map(NodeMetrics.Files -> read, NodeMetrics.PrunedFiles -> (files.tableFiles - read).max(0L))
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
      conf: SQLConf): Either[String, TableScan] =
    checked(scan, output) { internals =>
      val mayResize = !keepsTasks && ScanFiles.Resizable(internals.kind) &&
        TaskSizing.applies(conf, internals.table, internals.readConf)
      new ScanFiles(scan, internals, internals.tasks, mayResize)
    }

  def ofMicroBatch(
      scan: Scan,
      output: Seq[Attribute],
      partitions: Seq[InputPartition]): Either[String, TableScan] =
    checked(scan, output)(new ScanFiles(scan, _, partitions.flatMap(ScanInternals.splitsOf), false))

  private def checked(scan: Scan, output: Seq[Attribute])(
      list: ScanInternals => ScanFiles): Either[String, TableScan] =
    for {
      _ <- IcebergRelease.running.mismatch.orElse(ScanInternals.mismatch(scan)).toLeft(())
      internals = new ScanInternals(scan)
      isMetadata = internals.table.isInstanceOf[BaseMetadataTable]
      _ <- Either.cond(!isMetadata, (), "it reads a metadata table")
      _ <- IcebergRelease.running.whyNot(internals.table).toLeft(())
      struct = internals.projection.asStruct()
      native =
        new IcebergScan(list(internals), output.map(a => IcebergColumn(struct.field(a.name))))
      _ <- native.whyNot(output).toLeft(())
    } yield native
}
