package io.serac.spark.planner.convert

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.expressions.{
  And, BloomFilterMightContain, DynamicPruning, Expression, NamedExpression
}
import org.apache.spark.sql.catalyst.planning.PhysicalOperation
import org.apache.spark.sql.catalyst.plans.logical.{Aggregate, Join, LogicalPlan, ReturnAnswer}
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.connector.read.LocalScan
import org.apache.spark.sql.execution.{FilterExec, ProjectExec, SparkPlan, SparkStrategy}
import org.apache.spark.sql.execution.datasources.v2.{BatchScanExec, DataSourceV2ScanRelation}
import org.apache.spark.sql.serac.Version

import io.serac.spark.Settings
import io.serac.spark.nodes.{ScanNote, SeracScanExec}
import io.serac.spark.planner.{Availability, Pins, RowPlacement, Switches}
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
      if (Settings.isOn(conf)) visit(query, Needs())
      Nil
    case PhysicalOperation(columns, filters, relation: DataSourceV2ScanRelation)
        if Settings.isOn(conf) =>
      relation.getTagValue(Verdict).toSeq.map(planScan(columns, filters, relation, _))
    case _ => Nil
  }

  /** Judges each scan, and pins the joins that must stay Spark's, by what is above them. */
  private def visit(plan: LogicalPlan, above: Needs): Unit = plan match {
    case PhysicalOperation(_, _, relation: DataSourceV2ScanRelation) =>
      if (isUnjudged(relation)) {
        // A grouped scan keeps Spark's node, which has no column for the file.
        val asksForFile = above.file ||
          (isGrouped(relation) && plan.exists(RowPlacement.asksForFile))
        val keepsTasks = above.tasks || RowPlacement.mattersIn(plan)
        val verdict = if (asksForFile) Left(Pins.ForFile) else judge(relation, keepsTasks)
        relation.setTagValue(Verdict, ScanNote(relation.scan.description(), verdict))
      }
    case _ =>
      if (plan.isInstanceOf[Join] && (above.order || above.file)) {
        Pins.pin(plan, if (above.file) Pins.ForFile else Pins.ForOrder)
      }
      plan.children.foreach(visit(_, above.beneath(plan)))
  }

  private def isUnjudged(relation: DataSourceV2ScanRelation) =
    IcebergScan.isIceberg(relation.scan) && !relation.scan.isInstanceOf[LocalScan] &&
      relation.getTagValue(Verdict).isEmpty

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
      note: ScanNote
  ): SparkPlan = {
    val (pruning, conditions) = filters.partition(_.isInstanceOf[DynamicPruning])
    note.verdict match {
      case Right(scan) if !isGrouped(relation) =>
        // Spark's Bloom filters only save work, and cost a second scan. Key filters replace them.
        val exact = conditions.filterNot(_.isInstanceOf[BloomFilterMightContain])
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
          pruning :+ note,
          relation.ordering,
          relation.relation.table,
          grouping)
        readThrough(columns, conditions, node)
    }
  }
}

private object ScanStrategy {
  private val Verdict = TreeNodeTag[ScanNote]("serac.scan")

  def isNative(relation: DataSourceV2ScanRelation): Boolean =
    relation.getTagValue(Verdict).exists(_.verdict.isRight)

  /** What the operators above a node need of stock's: its tasks, its row order, its readers. */
  private final case class Needs(
      tasks: Boolean = false,
      order: Boolean = false,
      file: Boolean = false) {
    def beneath(node: LogicalPlan): Needs = node match {
      case aggregate: Aggregate if aggregate.groupingExpressions.isEmpty && this != Needs() =>
        Needs().beneath(node)
      case _ =>
        Needs(
          tasks || RowPlacement.mattersTo(node),
          order || RowPlacement.isRepeatable(node),
          file || RowPlacement.asksForFile(node))
    }
  }
}
