package io.serac.spark.planner.convert

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution._

import io.serac.spark.Settings
import io.serac.spark.nodes.SeracScanExec
import io.serac.spark.planner.{Availability, Requirements, RowPlacement, Switches}
import io.serac.spark.planner.adapt.BloomFilters
import io.serac.spark.source.files.{FileScan, NativeFormat}

/**
 * Replaces the scans of Spark's file source, once Spark or another extension has planned them.
 * Those that keep their buckets are left to [[LateScans]], since Spark may yet merge or drop those.
 *
 * @param isAdaptive
 *   it runs on a whole adaptive plan, before key filters are attached
 */
final class FileScans(isAdaptive: Boolean) extends Rule[SparkPlan] {
  import FileScans._

  override def apply(plan: SparkPlan): SparkPlan =
    if (!Settings.isOn(conf) || !plan.exists(_.isInstanceOf[FileSourceScanExec])) plan
    else {
      val keyFilters = isAdaptive && Settings.RuntimeFilters(conf) && !RowPlacement.mattersIn(plan)
      visit(plan, Requirements.of(plan), keyFilters)
    }

  private def visit(plan: SparkPlan, above: Requirements, keyFilters: Boolean): SparkPlan =
    plan match {
      case Read(columns, filters, node) =>
        verdict(node).toOption.filter(_ => !above.file && !node.bucketedScan).fold(plan) { format =>
          val scan = FileScan(node, format, above.partitions || RowPlacement.mattersIn(plan))
          val conditions = filters.filterNot(keyFilters && BloomFilters.isReplaceable(_))
          val pushed = new ScanColumns(node.output, scan)
          val (results, tests) = (columns.map(pushed.rewrite), conditions.map(pushed.rewrite))
          val (output, read) = pushed.result(results ++ tests).unzip
          val native = SeracScanExec(output, scan.select(read), FileScan.pruning(node))
          val filtered = tests.reduceLeftOption(And).fold[SparkPlan](native)(FilterExec(_, native))
          val whole = if (filtered.output == results) filtered else ProjectExec(results, filtered)
          whole.copyTagsFrom(plan)
          whole.setTagValue(Replaced, plan)
          plan.logicalLink.foreach(link => whole.children.foreach(_.setLogicalLink(link)))
          whole
        }
      case _ =>
        val needed = above.beneath(plan)
        plan.mapChildren(visit(_, needed, keyFilters))
    }
}

private[planner] object FileScans {
  private val Verdict = TreeNodeTag[Either[String, NativeFormat]]("serac.fileScan")
  private val Replaced = TreeNodeTag[SparkPlan]("serac.replacedScan")

  /** Puts Spark's scans back into a plan that has not been converted further. */
  def undo(plan: SparkPlan): SparkPlan = {
    def restored(node: SparkPlan): SparkPlan = node match {
      case ColumnarToRowExec(child) => restored(child)
      case _ => node.getTagValue(Replaced).getOrElse(node.mapChildren(restored))
    }
    ApplyColumnarRulesAndInsertTransitions(Nil, outputsColumnar = false)(restored(plan))
  }

  /** A scan's format, or why it stays in Spark. */
  def verdict(node: FileSourceScanExec): Either[String, NativeFormat] =
    node.getTagValue(Verdict).getOrElse {
      val judged = Switches.whyOff(node.conf, "Scan", "FileScan").toLeft(())
        .flatMap(_ => Availability.attempt(FileScan.judge(node)))
      node.setTagValue(Verdict, judged)
      judged
    }

  /**
   * Matches a scan with the filter and the projection that lie on it, as results and conditions.
   */
  private object Read extends PredicateHelper {
    def unapply(
        plan: SparkPlan): Option[(Seq[NamedExpression], Seq[Expression], FileSourceScanExec)] =
      plan match {
        case Rows(node, metadata) => Some(over(node, metadata, plan.output, None))
        case FilterExec(condition, Rows(node, metadata)) =>
          Some(over(node, metadata, plan.output, Some(condition)))
        case ProjectExec(columns, Rows(node, metadata)) => Some(over(node, metadata, columns, None))
        case ProjectExec(columns, FilterExec(condition, Rows(node, metadata))) =>
          Some(over(node, metadata, columns, Some(condition)))
        case _ => None
      }

    private def over(
        node: FileSourceScanExec,
        metadata: AttributeMap[Alias],
        columns: Seq[NamedExpression],
        condition: Option[Expression]) = {
      def simplified[E <: Expression](expression: E): E = expression.transformUp {
        case GetStructField(KnownNotNull(struct: CreateNamedStruct), i, _) => struct.valExprs(i)
      }.asInstanceOf[E]
      val results =
        if (metadata.isEmpty) columns
        else columns.map(column => simplified(replaceAliasButKeepName(column, metadata)))
      val conditions = condition.toSeq.flatMap(splitConjunctivePredicates)
      val tests =
        if (metadata.isEmpty) conditions
        else conditions.map(c => simplified(replaceAlias(c, metadata)))
      (results, tests, node)
    }
  }

  /** Matches a scan, also beneath the projection in which Spark gathers `_metadata`. */
  private object Rows {
    def unapply(plan: SparkPlan): Option[(FileSourceScanExec, AttributeMap[Alias])] = plan match {
      case node: FileSourceScanExec => Some((node, AttributeMap(Seq.empty[(Attribute, Alias)])))
      case ProjectExec(
            columns :+ (alias @ Alias(KnownNotNull(struct: CreateNamedStruct), _)),
            node: FileSourceScanExec)
          if (columns ++ struct.valExprs).forall(_.isInstanceOf[Attribute]) =>
        Some((node, AttributeMap(Seq(alias.toAttribute -> alias))))
      case _ => None
    }
  }
}
