package io.serac.spark.nodes

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.QueryPlan
import org.apache.spark.sql.catalyst.plans.physical.{Partitioning, SinglePartition}
import org.apache.spark.sql.catalyst.util.truncatedString
import org.apache.spark.sql.connector.read.streaming.SparkDataStream
import org.apache.spark.sql.execution.{LeafExecNode, SparkPlan, SQLExecution}
import org.apache.spark.sql.execution.adaptive.ExchangeQueryStageExec
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}
import org.apache.spark.sql.serac.{Internals, Version}

import io.serac.proto
import io.serac.spark.Settings
import io.serac.spark.source.{SparkTasks, TableScan}
import io.serac.spark.stage.{NodeMetrics, Pipeline, StageBuilder}

/**
 * Lets a scan drop rows whose `column` is not among the keys of a finished stage, or of an inline
 * side. It is part of the scan's identity, so that a self-join never reuses filtered rows.
 */
final class KeyFilter(val column: Int, val source: SparkPlan, val key: Expression) {
  private lazy val identity = (column, source.canonicalized, key.canonicalized)

  override def equals(other: Any): Boolean = other match {
    case that: KeyFilter => identity == that.identity
    case _ => false
  }

  override lazy val hashCode: Int = identity.hashCode

  def origin: String = source match {
    case stage: ExchangeQueryStageExec => s"stage ${stage.id}"
    case _ => key.collect { case bound: BoundReference => source.output(bound.ordinal) }.mkString
  }
}

/**
 * Reads a table's files. `pruning` holds Spark's dynamic partition pruning, or the group filter of
 * a row-level command. With `planned`, the tasks are those of the Spark node that this replaces.
 * With `inOneTask`, they are put together.
 */
case class SeracScanExec(
    output: Seq[Attribute],
    @transient scan: TableScan,
    pruning: Seq[Expression],
    @transient keyFilters: Seq[KeyFilter] = Nil,
    @transient planned: Option[SparkTasks] = None,
    inOneTask: Boolean = false
) extends LeafExecNode
    with FilteringScan
    with Version.StreamSource {

  /** Kept, because a second listing would not know the partitions that pruning had emptied. */
  @transient private lazy val plannedTasks = planned.map(_.list(pruning))

  override def getStream: Option[SparkDataStream] = planned.flatMap(_.stream).orElse(scan.stream)

  override def outputPartitioning: Partitioning =
    if (inOneTask) SinglePartition
    else
      planned.map(_.partitioning).orElse(scan.buckets.map(_._1)).getOrElse(super.outputPartitioning)

  override def outputOrdering: Seq[SortOrder] = scan.buckets.toSeq.flatMap(_._2)

  /** A stream reports this node's output rows as its input rows. */
  override def mayFilter: Boolean = getStream.isEmpty && !scan.isStreaming

  override lazy val metrics: Map[String, SQLMetric] = NodeMetrics.createForScan(sparkContext) ++
    scan.metrics(sparkContext) ++
    (if (Settings.Gpu(conf)) NodeMetrics.createForGpu(sparkContext) else Nil)

  override private[nodes] def emitFiltered(
      stage: StageBuilder,
      columns: Seq[Int],
      conditions: Seq[Expression]
  ): Pipeline = {
    awaitSubqueries()
    val input = stage.newInput()
    val types = output.map(_.dataType)
    val work = scan.read(
      TableScan.Request(session, stage, input, types, metrics, pruning, plannedTasks))
    work.remote.foreach(stage.useFiles(input, _))
    if (stage.isMetered) report(work.metrics)
    val message = work.message
      .setInput(input)
      .addAllOutput(columns.map(Int.box).asJava)
      .addAllConditions(stage.messages(conditions))
      .addAllKeyFilters(keyFilters.map(keyFilterMessage(stage, _)).asJava)
    Pipeline(
      proto.Node.newBuilder().setScan(message).build(),
      if (inOneTask) IndexedSeq(work.tasks.flatten) else work.tasks).metered(stage.newSlot(metrics))
  }

  private def keyFilterMessage(stage: StageBuilder, filter: KeyFilter): proto.Scan.KeyFilter = {
    val blocks = NativeExchange.blocksOf(filter.source)
    val shared = stage.shareFilter(blocks, filter.source.output, filter.key)
    proto.Scan.KeyFilter.newBuilder().setColumn(filter.column).setShared(shared).build()
  }

  private def report(values: Map[String, Long]): Unit = {
    values.foreach { case (name, value) => metrics(name).set(value) }
    val execution = sparkContext.getLocalProperty(SQLExecution.EXECUTION_ID_KEY)
    SQLMetrics.postDriverMetricUpdates(sparkContext, execution, values.keys.toSeq.map(metrics))
  }

  override protected def doCanonicalize(): SparkPlan = {
    val live = pruning.filterNot(_ == DynamicPruningExpression(Literal.TrueLiteral))
    copy(
      output = output.map(QueryPlan.normalizeExpressions(_, output)),
      pruning = QueryPlan.normalizePredicates(live, output)
    )
  }

  override def simpleString(maxFields: Int): String = {
    def list(label: String, items: Seq[Any]) =
      if (items.isEmpty) "" else truncatedString(items, s" $label=[", ", ", "]", maxFields)
    val filters = keyFilters.map(f => s"${output(f.column)} in ${f.origin}")
    val text = s"$nodeName ${scan.name}${truncatedString(output, "[", ", ", "]", maxFields)} " +
      s"${scan.description}${list("pruning", pruning)}${list("keyFilters", filters)}"
    Internals.redact(conf, text)
  }

  override def verboseStringWithOperatorId(): String =
    s"$formattedNodeName\n${simpleString(conf.maxToStringFields).stripPrefix(nodeName).trim}\n\n"
}
