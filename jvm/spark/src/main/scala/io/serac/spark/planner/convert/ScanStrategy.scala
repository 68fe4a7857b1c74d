package io.serac.spark.planner.convert

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.expressions.{And, DynamicPruning, Expression, NamedExpression}
import org.apache.spark.sql.catalyst.planning.PhysicalOperation
import org.apache.spark.sql.catalyst.plans.logical.{Join, LogicalPlan, ReturnAnswer}
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.connector.read.LocalScan
import org.apache.spark.sql.execution.{FilterExec, ProjectExec, SparkPlan, SparkStrategy}
import org.apache.spark.sql.execution.datasources.v2.{BatchScanExec, DataSourceV2ScanRelation}
import org.apache.spark.sql.serac.Version

import io.serac.spark.Settings
import io.serac.spark.nodes.{ScanNote, SeracScanExec}
import io.serac.spark.planner.{Availability, Requirements, RowPlacement, Switches}
import io.serac.spark.planner.adapt.{BloomFilters, PruningSources}
import io.serac.spark.source.iceberg.IcebergScan

/**
 * Plans Iceberg scans. Spark's own node would list its partitions, and broadcast the table, each
 * time that adaptive execution plans again; a verdict here is reached once per query.
 */
final class ScanStrategy(session: SparkSession) extends SparkStrategy {
  import ScanStrategy._

  private def conf = session.sessionState.conf

  override def apply(plan: LogicalPlan): Seq[SparkPlan] = plan match {
    case ReturnAnswer(query) =>
      if (Settings.isOn(conf)) {
        PruningSources.mark(query)
        visit(query, Requirements.Nothing, replacesBloomFilters(query))
      }
      Nil
    case PhysicalOperation(columns, filters, relation: DataSourceV2ScanRelation)
        if Settings.isOn(conf) =>
      relation.getTagValue(Judged).toSeq.map(planScan(columns, filters, relation, _))
    case _ => Nil
  }

  /** Key filters are attached between the stages of an adaptive plan that may be rearranged. */
  private def replacesBloomFilters(query: LogicalPlan): Boolean =
    conf.adaptiveExecutionEnabled && Settings.RuntimeFilters(conf) && !RowPlacement.mattersIn(query)

  /** Judges each scan, and tells each join, by what is above them. */
  private def visit(plan: LogicalPlan, above: Requirements, keyFilters: Boolean): Unit =
    plan match {
      case PhysicalOperation(_, _, relation: DataSourceV2ScanRelation) =>
        if (isUnjudged(relation)) {
          // A grouped scan keeps Spark's node, which has no column for the file.
          val asksForFile = above.file ||
            (isGrouped(relation) && plan.exists(RowPlacement.asksForFile))
          val keepsTasks = above.partitions || RowPlacement.mattersIn(plan)
          val verdict = if (asksForFile) Left(Requirements.ForFile) else judge(relation, keepsTasks)
          val note = ScanNote(relation.scan.description(), verdict)
          relation.setTagValue(Judged, Verdict(note, keyFilters))
        }
      case _ =>
        if (plan.isInstanceOf[Join]) Requirements.attach(plan, above)
        plan.children.foreach(visit(_, above.beneath(plan), keyFilters))
    }

  private def isUnjudged(relation: DataSourceV2ScanRelation) =
    IcebergScan.isIceberg(relation.scan) && !relation.scan.isInstanceOf[LocalScan] &&
      relation.getTagValue(Judged).isEmpty

  private def isGrouped(relation: DataSourceV2ScanRelation) =
    relation.keyGroupedPartitioning.exists(_.nonEmpty)

  private def judge(relation: DataSourceV2ScanRelation, keepsTasks: Boolean) =
    Switches.whyOff(conf, "Scan", "BatchScan").toLeft(()).flatMap { _ =>
      Availability.attempt(IcebergScan.ofBatch(relation.scan, relation.output, keepsTasks, conf))
    }

  /** A scan of rows always gets a projection, which makes them unsafe rows. */
  private def readThrough(
      columns: Seq[NamedExpression],
      conditions: Seq[Expression],
      scan: SparkPlan): SparkPlan = {
    val filtered = conditions.reduceLeftOption(And).fold(scan)(FilterExec(_, scan))
    if (filtered.output == columns && scan.supportsColumnar) filtered
    else ProjectExec(columns, filtered)
  }

  private def planScan(
      columns: Seq[NamedExpression],
      filters: Seq[Expression],
      relation: DataSourceV2ScanRelation,
      judged: Verdict
  ): SparkPlan = {
    val (pruning, conditions) = filters.partition(_.isInstanceOf[DynamicPruning])
    judged.note.verdict match {
      case Right(scan) if !isGrouped(relation) =>
        val exact = conditions.filterNot(judged.mayGetKeyFilters && BloomFilters.isReplaceable(_))
        val pushed = new ScanColumns(relation.output, scan)
        val (results, tests) = (columns.map(pushed.rewrite), exact.map(pushed.rewrite))
        val (output, read) = pushed.result(results ++ tests ++ pruning).unzip
        val node = SeracScanExec(output, scan.select(read), pruning)
        readThrough(results, tests, node)
      case _ =>
        val grouping = new Version.Grouping(relation.keyGroupedPartitioning)
        val node = BatchScanExec(
          relation.output,
          relation.scan,
          pruning :+ judged.note,
          relation.ordering,
          relation.relation.table,
          grouping)
        readThrough(columns, conditions, node)
    }
  }
}

private object ScanStrategy {
  private final case class Verdict(note: ScanNote, mayGetKeyFilters: Boolean)

  private val Judged = TreeNodeTag[Verdict]("serac.scan")

  def isNative(relation: DataSourceV2ScanRelation): Boolean =
    relation.getTagValue(Judged).exists(_.note.verdict.isRight)
}
