package io.serac.spark.source.files

import scala.collection.compat._
import scala.jdk.CollectionConverters._

import org.apache.spark.SparkContext
import org.apache.spark.sql.catalyst.expressions.{Expression, PlanExpression, SortOrder}
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.connector.read.streaming.SparkDataStream
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}
import org.apache.spark.sql.serac.{ClusterSize, Version}
import org.apache.spark.util.SerializableConfiguration

import io.serac.proto
import io.serac.spark.expressions.Types
import io.serac.spark.source.{RemoteFiles, ScanColumn, TableScan}
import io.serac.spark.stage.NodeMetrics

/**
 * A scan of Spark's file source that the engine can read. Two are equal if Spark's nodes are, and
 * they return the same columns.
 *
 * @param keepsTasks
 *   its tasks are stock's
 */
final class FileScan private (
    original: FileSourceScanExec,
    format: NativeFormat,
    keepsTasks: Boolean,
    columns: Seq[ScanColumn])
    extends TableScan {
  import FileScan._

  /** Subqueries run under the native node. The filter above repeats those on stored columns. */
  private lazy val node = original.copy(
    partitionFilters = original.partitionFilters.filterNot(hasSubquery),
    dataFilters = original.dataFilters.filterNot(hasSubquery))
  private lazy val described = new FileColumns(original, format)

  override def isColumnar: Boolean = format.isColumnar
  private lazy val estimates = FileEstimates.of(original)
  private lazy val estimate =
    estimates.summary(node.relation, node.partitionFilters, node.dataFilters)
  private var planned = Option.empty[(Seq[Expression], StockPlan)]
  private lazy val identity = (node.canonicalized, keepsTasks, columns)

  override def name: String =
    (original.relation.toString +: original.tableIdentifier.map(_.unquotedString).toSeq).mkString(
      " ")

  override lazy val description: String =
    Seq("Location", "PartitionFilters", "SelectedBucketsCount")
      .flatMap(key => node.metadata.get(key).filter(_ != "[]").map(value => s"$key: $value"))
      .mkString(", ")

  override def rows: Long = estimate.rows.toLong
  override def bytes: Long = estimate.bytes
  override def fileCount: Int = estimate.files

  override lazy val tableRows: Long = estimates.unprunedRows(node.relation, estimate).toLong

  override def isStored(column: Int): Boolean = columns(column) match {
    case ScanColumn.Field(i, _) => described.hasFields(i)
    case _ => false
  }

  override def select(chosen: Seq[ScanColumn]): TableScan = {
    val composed = chosen.map {
      case ScanColumn.Field(i, path) =>
        columns(i) match {
          case own: ScanColumn.Field => own.copy(path = own.path ++ path)
          case own => own
        }
      case other => other
    }
    new FileScan(original, format, keepsTasks, composed)
  }

  override def buckets: Option[(Partitioning, Seq[SortOrder])] =
    Option.when(original.bucketedScan)((original.outputPartitioning, original.outputOrdering))

  override def stream: Option[SparkDataStream] = Version.streamOf(original)

  override def isStreaming: Boolean = original.logicalLink.exists(_.isStreaming)

  override def metrics(spark: SparkContext): Map[String, SQLMetric] =
    original.metrics.filter { case (name, _) => ListingMetrics.contains(name) } ++
      (format.counters + (SparkSplits -> "splits read by Spark")).map { case (name, title) =>
        name -> SQLMetrics.createMetric(spark, title)
      }

  /** As on stock, a plan that runs again reads the files that it first listed. */
  private def planFor(pruning: Seq[Expression]): StockPlan = synchronized {
    if (!planned.exists(_._1 == pruning)) {
      val pruned = node.copy(partitionFilters = node.partitionFilters ++ pruning)
      planned = Some((pruning, new StockPlan(pruned)))
    }
    planned.get._2
  }

  override def read(request: TableScan.Request): TableScan.Work = {
    import request.{session, stage}
    val conf = session.sessionState.conf
    val plan = planFor(request.pruning)
    val typed = columns.zip(request.types)
    val feeds = new FileFeeds(plan, format, described.constants(typed), request.input, conf)
    val stock = plan.tasks.toIndexedSeq.map(feeds.of)
    val tasks =
      if (keepsTasks || format.keepsTasks(node)) stock
      else FileFeeds.merged(stock, ClusterSize.cores(session.sparkContext), conf)
    val readers =
      SparkReaders(
        node,
        plan,
        format,
        columns,
        () => stage.newInput(),
        request.metrics(SparkSplits))
    stage.useReaders(request.input, readers)
    val table = proto.FileTable.newBuilder()
      .setWholeInput(readers.wholeInput)
      .setResumedInput(readers.resumedInput)
      .setRehearses(plan.options.ignoreCorruptFiles)
    described.rowIndex.map(i => columns.indexOf(ScanColumn.Field(i))).filter(_ >= 0)
      .foreach(table.setPositionColumn)
    val message = proto.Scan.newBuilder()
      .addAllColumns(typed.map((described.message _).tupled).asJava)
      .setFiles(table)
    val reading = Reading(
      node,
      plan.hadoop,
      plan.filters,
      plan.tasks.flatMap(_.files),
      table.getRehearses,
      request.metrics,
      stage.serializer)
    format.describe(reading, message)
    val remote = Option.when(tasks.exists(_.exists(_.isRemote))) {
      val store = new HadoopStore(new SerializableConfiguration(plan.hadoop))
      RemoteFiles(session.sparkContext, store, isExpendable = true)
    }
    TableScan.Work(message, tasks, remote, driverMetrics(plan, request.metrics.keySet))
  }

  private def driverMetrics(plan: StockPlan, shown: collection.Set[String]): Map[String, Long] = {
    val listed = (NodeMetrics.Files +: ListingMetrics).filter(shown)
      .flatMap(name => plan.metric(name).map(name -> _)).toMap
    val pruned = FileEstimates.knownFiles(node.relation).map(_.size - listed(NodeMetrics.Files))
    listed ++ pruned.map(NodeMetrics.PrunedFiles -> _.max(0L))
  }

  override def equals(other: Any): Boolean = other match {
    case that: FileScan => identity == that.identity
    case _ => false
  }

  override lazy val hashCode: Int = identity.hashCode
}

object FileScan {
  val SparkSplits: String = "sparkSplits"
  val SparkRecords: String = "sparkRecords"

  private val ListingMetrics = Seq(
    "filesSize",
    "numPartitions",
    "metadataTime",
    "pruningTime",
    "staticFilesNum",
    "staticFilesSize")

  def apply(node: FileSourceScanExec, format: NativeFormat, keepsTasks: Boolean): FileScan =
    new FileScan(node, format, keepsTasks, node.output.indices.map(ScanColumn.Field(_)))

  /** The filters on partitions that wait for a subquery. */
  def pruning(node: FileSourceScanExec): Seq[Expression] = node.partitionFilters.filter(hasSubquery)

  private def hasSubquery(filter: Expression): Boolean =
    filter.exists(_.isInstanceOf[PlanExpression[_]])

  /** Returns the format, or the reason why the engine cannot read a scan. */
  def judge(node: FileSourceScanExec): Either[String, NativeFormat] =
    for {
      format <- NativeFormat.of(node.relation.fileFormat).toRight(unknown(node))
      _ <- format.whyNot(node).orElse(whyNotColumns(node)).toLeft(())
    } yield {
      // A malformed default or field id throws here, and leaves the scan to Spark.
      val described = new FileColumns(node, format)
      node.requiredSchema.zipWithIndex.foreach { case (column, i) =>
        described.message(ScanColumn.Field(i), column.dataType)
      }
      format
    }

  private def unknown(node: FileSourceScanExec): String =
    s"files of the format ${node.relation.fileFormat.getClass.getSimpleName} are not read natively"

  private def whyNotColumns(node: FileSourceScanExec): Option[String] =
    node.output.find(column => !Types.isSupported(column.dataType))
      .map(column => s"column ${column.name} has the type ${column.dataType.sql}")
      .orElse(Option.when(FileColumns.hasZeroInName(node.requiredSchema))(
        "a column's name has a zero byte"))
}
