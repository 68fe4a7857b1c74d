package io.serac.spark.planner.estimate

import java.util.Locale

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.execution.datasources.{HadoopFsRelation, LogicalRelation}
import org.apache.spark.sql.types._

import io.serac.spark.source.files.{FileEstimates, FileSummary, ParquetFormat}

/** Estimates Parquet files from a sample of their footers. */
private[planner] object FileStatistics extends PredicateHelper {

  /** Matches a relation of Parquet files that can be listed without a job. */
  def unapply(plan: LogicalPlan): Option[HadoopFsRelation] = plan match {
    case leaf: LogicalRelation =>
      Some(leaf.relation).collect {
        case files: HadoopFsRelation
            if ParquetFormat.reads(files.fileFormat) && FileEstimates.isSparks(files) =>
          files
      }
    case _ => None
  }

  /** The rows that meet a condition. Partitions that it rules out are not listed. */
  def estimate(
      leaf: LogicalPlan,
      files: HadoopFsRelation,
      condition: Option[Expression]): Estimate = {
    val folders =
      AttributeSet(leaf.output.filter(c => files.partitionSchema.names.contains(c.name)))
    val (pruning, others) = condition.toSeq.flatMap(splitConjunctivePredicates).partition { part =>
      part.references.nonEmpty && part.references.subsetOf(folders) && part.deterministic &&
      !SubqueryExpression.hasSubquery(part) && !part.exists(_.isInstanceOf[PythonUDF])
    }
    val estimates = FileEstimates.of(leaf)
    val summary = estimates.summary(files, pruning.map(withNamesOf(leaf)), Nil)
    val all = Estimate.ofRows(estimates.unprunedRows(files, summary))
    val columns = leaf.output.map(c => c.exprId -> column(c, all.rows, summary))
    val listed = all.copy(rows = math.max(1, summary.rows), columns = columns.toMap)
    others.reduceOption(And).fold(listed)(Selectivity.filter(listed, _))
  }

  /** A listing finds a partition column by the case in which the relation spells it. */
  private def withNamesOf(leaf: LogicalPlan)(condition: Expression): Expression = {
    val own = AttributeMap(leaf.output.map(column => column -> column))
    condition.transform { case column: Attribute => own(column) }
  }

  private def column(attribute: Attribute, rows: Double, summary: FileSummary): ColumnEstimate = {
    val stored = summary.columns.get(attribute.name.toLowerCase(Locale.ROOT))
    val bounds = stored.map((_, attribute.dataType)).collect {
      case (column, ByteType | ShortType | IntegerType | LongType | DateType) =>
        Bounds(column.low, column.high, integral = true)
      case (column, FloatType | DoubleType) => Bounds(column.low, column.high, integral = false)
      case (column, decimal: DecimalType) =>
        val unit = math.pow(10, decimal.scale.toDouble)
        Bounds(column.low / unit, column.high / unit, integral = false)
    }
    ColumnEstimate.of(rows, bounds, stored.fold(0.0)(_.bytes), None)
  }
}
