package io.serac.spark.nodes

import org.apache.spark.sql.catalyst.util.ReplaceDataProjections
import org.apache.spark.sql.connector.write.Write
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.datasources.v2.ReplaceDataExec
import org.apache.spark.sql.serac.NativeWrite

import io.serac.spark.source.iceberg.{IcebergWrite, WriteColumns}

/** DELETE, UPDATE or MERGE by copy-on-write. */
final class SeracReplaceDataExec(
    input: SparkPlan,
    refresh: () => Unit,
    parts: ReplaceDataProjections,
    planned: Write,
    protected val target: IcebergWrite
) extends ReplaceDataExec(input, refresh, parts, planned)
    with NativeWrite {
  override protected def withNewChildInternal(child: SparkPlan): ReplaceDataExec =
    new SeracReplaceDataExec(child, refresh, parts, planned, target)
}

object SeracReplaceDataExec {
  def replacing(node: ReplaceDataExec, input: SparkPlan, target: IcebergWrite): SparkPlan =
    new SeracReplaceDataExec(input, node.refreshCache, node.projections, node.write, target)

  def columnsOf(node: ReplaceDataExec): WriteColumns = WriteColumns(
    node.projections.rowProjection.colOrdinals,
    node.projections.metadataProjection.toSeq)
}
