package io.serac.spark.nodes

import scala.jdk.CollectionConverters._

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression, SortOrder}
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.columnar.CachedBatch
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.adaptive.TableCacheQueryStageExec
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec

import io.serac.proto
import io.serac.spark.cache.Pieces
import io.serac.spark.expressions.Types
import io.serac.spark.stage.{NodeMetrics, Pipeline, StageBuilder}

/**
 * Reads a cached table's blocks. Spark's scan, or its stage, does not run, but stays as the child
 * so that the UI and users' tools still find the table and its plan.
 */
case class SeracCacheScanExec(child: SparkPlan) extends UnaryExecNode with FilteringScan {
  override def output: Seq[Attribute] = child.output
  override def outputPartitioning: Partitioning = child.outputPartitioning
  override def outputOrdering: Seq[SortOrder] = child.outputOrdering

  override def mayFilter: Boolean = true

  override private[nodes] def emitFiltered(
      stage: StageBuilder,
      columns: Seq[Int],
      conditions: Seq[Expression]): Pipeline = {
    val scan = SeracCacheScanExec.scanBehind(child).get
    val pieces = scan.baseCacheRDD()
    val rows =
      if (Pieces.areNative(pieces)) readPieces(stage, scan, pieces, columns, conditions)
      else {
        // The engine or the settings went off between planning and filling.
        val passed = stage.readRows(child.execute(), output)
          .andThen(SeracExec.filter(stage.serializer.graph(), conditions))
        SeracExec.select(stage, passed, output, columns)
      }
    rows.metered(stage.newSlot(metrics))
  }

  private def readPieces(
      stage: StageBuilder,
      scan: InMemoryTableScanExec,
      pieces: RDD[CachedBatch],
      columns: Seq[Int],
      conditions: Seq[Expression]): Pipeline = {
    val read = (columns ++ SeracExec.columnsOf(conditions)).distinct
    val attributes = read.map(output.toIndexedSeq)
    val message = proto.CacheScan.newBuilder()
      .addAllTypes(attributes.map(column => Types.toProto(column.dataType)).asJava)
      .addAllConditions(stage.messages(SeracExec.rebind(conditions, read)))
      .addAllOutput(columns.map(column => Int.box(read.indexOf(column))).asJava)
    stage.read(
      SeracCacheScanExec.chunks(scan, pieces, Pieces.positions(scan.relation.output, attributes)),
      input => proto.Node.newBuilder().setCacheScan(message.setInput(input)).build()
    )
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(newChild)
}

object SeracCacheScanExec {
  def scanBehind(leaf: SparkPlan): Option[InMemoryTableScanExec] = leaf match {
    case scan: InMemoryTableScanExec => Some(scan)
    case stage: TableCacheQueryStageExec => scanBehind(stage.plan)
    case _ => None
  }

  /** Leaves out the pieces that Spark's scan would, and counts the others' rows for it. */
  private def chunks(
      scan: InMemoryTableScanExec,
      pieces: RDD[CachedBatch],
      positions: Array[Int]): RDD[Array[Byte]] = {
    val kept =
      if (scan.predicates.isEmpty || !scan.conf.inMemoryPartitionPruning) pieces
      else {
        val table = scan.relation
        pieces.mapPartitionsWithIndex(
          table.cacheBuilder.serializer.buildFilter(scan.predicates, table.output))
      }
    val rows = scan.longMetric(NodeMetrics.Rows)
    kept.mapPartitions { partition =>
      val counted = partition.map { piece =>
        rows.add(piece.numRows.toLong)
        piece
      }
      Pieces.chunks(counted, positions)
    }
  }
}
