package io.serac.spark.nodes

import org.apache.spark.sql.catalyst.util.WriteDeltaProjections
import org.apache.spark.sql.connector.metric.CustomMetric
import org.apache.spark.sql.connector.write.{BatchWrite, DeltaWrite, Write}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.datasources.v2._
import org.apache.spark.sql.serac.NativeWrite

import io.serac.spark.source.iceberg.IcebergWrite

/** INSERT INTO, CREATE TABLE AS SELECT, and the write of a compaction. */
final class SeracAppendDataExec(
    input: SparkPlan,
    refresh: () => Unit,
    planned: Write,
    protected val target: IcebergWrite
) extends AppendDataExec(input, refresh, planned)
    with NativeWrite {
  override protected def withNewChildInternal(child: SparkPlan): AppendDataExec =
    new SeracAppendDataExec(child, refresh, planned, target)
}

/** A static overwrite, and REPLACE TABLE AS SELECT. */
final class SeracOverwriteByExpressionExec(
    input: SparkPlan,
    refresh: () => Unit,
    planned: Write,
    protected val target: IcebergWrite
) extends OverwriteByExpressionExec(input, refresh, planned)
    with NativeWrite {
  override protected def withNewChildInternal(child: SparkPlan): OverwriteByExpressionExec =
    new SeracOverwriteByExpressionExec(child, refresh, planned, target)
}

/** An overwrite of the partitions that the rows belong to. */
final class SeracOverwritePartitionsDynamicExec(
    input: SparkPlan,
    refresh: () => Unit,
    planned: Write,
    protected val target: IcebergWrite
) extends OverwritePartitionsDynamicExec(input, refresh, planned)
    with NativeWrite {
  override protected def withNewChildInternal(child: SparkPlan): OverwritePartitionsDynamicExec =
    new SeracOverwritePartitionsDynamicExec(child, refresh, planned, target)
}

/** DELETE, UPDATE or MERGE by merge-on-read. */
final class SeracWriteDeltaExec(
    input: SparkPlan,
    refresh: () => Unit,
    parts: WriteDeltaProjections,
    planned: DeltaWrite,
    protected val target: IcebergWrite
) extends WriteDeltaExec(input, refresh, parts, planned)
    with NativeWrite {
  override protected def withNewChildInternal(child: SparkPlan): WriteDeltaExec =
    new SeracWriteDeltaExec(child, refresh, parts, planned, target)
}

/** One micro-batch of a stream. */
final class SeracWriteToDataSourceV2Exec(
    batch: BatchWrite,
    refresh: () => Unit,
    input: SparkPlan,
    counters: Seq[CustomMetric],
    protected val target: IcebergWrite
) extends WriteToDataSourceV2Exec(batch, refresh, input, counters)
    with NativeWrite {
  override protected def withNewChildInternal(child: SparkPlan): WriteToDataSourceV2Exec =
    new SeracWriteToDataSourceV2Exec(batch, refresh, child, counters, target)
}
