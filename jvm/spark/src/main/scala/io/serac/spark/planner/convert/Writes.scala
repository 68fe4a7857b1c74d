package io.serac.spark.planner.convert

import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec
import org.apache.spark.sql.execution.datasources.v2._
import org.apache.spark.sql.execution.streaming.sources.MicroBatchWrite

import io.serac.spark.Settings
import io.serac.spark.expressions.Unsupported
import io.serac.spark.nodes._
import io.serac.spark.source.iceberg.{IcebergWrite, WriteColumns}

/** Converts Spark's write nodes. Nothing is created, sent or written until one runs. */
private[planner] object Writes {

  /** Loads no class of Iceberg's, which may be absent. */
  def isIceberg(node: V2TableWriteExec): Boolean =
    origin(node).getClass.getName.startsWith("org.apache.iceberg.spark.source.")

  /** The plan that makes a write's rows. */
  def source(node: V2TableWriteExec): SparkPlan = node.query match {
    case adaptive: AdaptiveSparkPlanExec => adaptive.inputPlan
    case query => query
  }

  def convert(node: V2TableWriteExec): SparkPlan = {
    if (!Settings.Writes(node.conf)) {
      throw new Unsupported(s"it is turned off by ${Settings.Writes.key}")
    }
    val target = IcebergWrite.of(origin(node), columns(node))
      .fold(reason => throw new Unsupported(reason), identity)
    val input = asColumns(node.query)
    node match {
      case AppendDataExec(_, refresh, write) =>
        new SeracAppendDataExec(input, refresh, write, target)
      case OverwriteByExpressionExec(_, refresh, write) =>
        new SeracOverwriteByExpressionExec(input, refresh, write, target)
      case OverwritePartitionsDynamicExec(_, refresh, write) =>
        new SeracOverwritePartitionsDynamicExec(input, refresh, write, target)
      case replace: ReplaceDataExec => SeracReplaceDataExec.replacing(replace, input, target)
      case WriteDeltaExec(_, refresh, projections, write) =>
        new SeracWriteDeltaExec(input, refresh, projections, write, target)
      case WriteToDataSourceV2Exec(batch, refresh, _, metrics) =>
        new SeracWriteToDataSourceV2Exec(batch, refresh, input, metrics, target)
      case _ => throw new Unsupported("the operator is not native")
    }
  }

  /** The connector's object behind a node. */
  private def origin(node: V2TableWriteExec): AnyRef = node match {
    case existing: V2ExistingTableWriteExec => existing.write
    case WriteToDataSourceV2Exec(micro: MicroBatchWrite, _, _, _) => micro.writeSupport
    case _ => node
  }

  private def columns(node: V2TableWriteExec): WriteColumns = node match {
    case replace: ReplaceDataExec => SeracReplaceDataExec.columnsOf(replace)
    case WriteDeltaExec(_, _, parts, _) =>
      val metadata = parts.metadataProjection.toSeq :+ parts.rowIdProjection
      WriteColumns(parts.rowProjection.toSeq.flatMap(_.colOrdinals), metadata)
    case _ => WriteColumns(node.query.output.indices)
  }

  /** Tells an adaptive plan not to end its last stage with a conversion to rows. */
  private def asColumns(query: SparkPlan): SparkPlan = query match {
    case adaptive: AdaptiveSparkPlanExec =>
      val columnar = adaptive.copy(supportsColumnar = true)
      columnar.copyTagsFrom(adaptive)
      columnar
    case _ => query
  }
}
