package io.serac.spark.cache

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.columnar.CachedBatch
import org.apache.spark.sql.execution.{RDDScanExec, RowToColumnarExec}
import org.apache.spark.sql.execution.columnar.DefaultCachedBatchSerializer
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.vectorized.ColumnarBatch
import org.apache.spark.storage.StorageLevel

import io.serac.spark.nodes.RowsAsColumnsExec
import io.serac.spark.planner.convert.Caches
import io.serac.spark.stage.{Rows, StageBuilder}

/**
 * Stores a cached table as [[Pieces]] if the engine can, and else as Spark does. Both are Spark's
 * own class of batch, with its statistics, so that Spark's code prunes, sizes and serializes them.
 */
final class CacheSerializer extends DefaultCachedBatchSerializer {

  /** Columns are asked for only to get at the pipeline behind them. */
  override def supportsColumnarInput(schema: Seq[Attribute]): Boolean =
    Caches.whyNotStored(schema, SQLConf.get).isEmpty

  override def convertColumnarBatchToCachedBatch(
      input: RDD[ColumnarBatch],
      schema: Seq[Attribute],
      level: StorageLevel,
      conf: SQLConf): RDD[CachedBatch] =
    (RowsAsColumnsExec.rowsBehind(input), newStage(schema, conf)) match {
      case (Some(rows), _) => convertInternalRowToCachedBatch(rows, schema, level, conf)
      case (_, Some(fresh)) =>
        val (stage, pipeline) =
          StageBuilder.behind(input).getOrElse((fresh, fresh.readColumns(input, schema)))
        Pieces.encode(stage, pipeline, schema, conf)
      case _ =>
        val types = schema.map(_.dataType).toArray
        val rows = input.mapPartitions(Rows.ofBatches(_, types))
        convertInternalRowToCachedBatch(rows, schema, level, conf)
    }

  override def convertInternalRowToCachedBatch(
      input: RDD[InternalRow],
      schema: Seq[Attribute],
      level: StorageLevel,
      conf: SQLConf): RDD[CachedBatch] = newStage(schema, conf) match {
    case Some(stage) => Pieces.encode(stage, stage.readRows(input, schema), schema, conf)
    case None => Pieces.ofSpark(super.convertInternalRowToCachedBatch(input, schema, level, conf))
  }

  override def convertCachedBatchToInternalRow(
      input: RDD[CachedBatch],
      stored: Seq[Attribute],
      selected: Seq[Attribute],
      conf: SQLConf): RDD[InternalRow] =
    if (Pieces.areNative(input)) Pieces.rows(input, stored, selected)
    else super.convertCachedBatchToInternalRow(input, stored, selected, conf)

  override def convertCachedBatchToColumnarBatch(
      input: RDD[CachedBatch],
      stored: Seq[Attribute],
      selected: Seq[Attribute],
      conf: SQLConf): RDD[ColumnarBatch] =
    if (Pieces.areNative(input)) {
      val rows = RDDScanExec(selected, Pieces.rows(input, stored, selected), "cached")
      RowToColumnarExec(rows).executeColumnar()
    } else super.convertCachedBatchToColumnarBatch(input, stored, selected, conf)

  private def newStage(schema: Seq[Attribute], conf: SQLConf): Option[StageBuilder] =
    SparkSession.getActiveSession.orElse(SparkSession.getDefaultSession)
      .filter(_ => Caches.whyNotStored(schema, conf).isEmpty)
      .map(new StageBuilder(_))
}
