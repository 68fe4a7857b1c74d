package io.serac.spark.nodes

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.plans.QueryPlan
import org.apache.spark.sql.execution.{LeafExecNode, RDDScanExec, SparkPlan, SQLExecutionRDD}
import org.apache.spark.sql.execution.metric.SQLMetric

import io.serac.spark.stage.{BlockRowsRDD, Pipeline, StageBuilder}

/**
 * The rows of a recursive query. Spark's own loop plans each step as a query, which is converted
 * like any other, and leaves its rows in a shuffle for a [[SeracShuffleScanExec]].
 */
case class SeracUnionLoopExec(@transient loop: SparkPlan)(val original: Original)
    extends LeafExecNode
    with Replacement {

  override lazy val metrics: Map[String, SQLMetric] = loop.metrics

  override def innerChildren: Seq[QueryPlan[_]] = loop.innerChildren

  override protected def emit(stage: StageBuilder): Pipeline =
    SeracExec.pipeline(stage, loop).andThen(SeracExec.counter)

  override protected def doCanonicalize(): SparkPlan = copy(loop.canonicalized)(original)
}

/** Reads the blocks of the native shuffle in which an earlier query has ended. */
case class SeracShuffleScanExec(@transient source: RDDScanExec)(val original: Original)
    extends LeafExecNode
    with Replacement {

  override protected def emit(stage: StageBuilder): Pipeline = stage
    .readBlocks(SeracShuffleScanExec.blocksOf(source).get, output)
    .metered(stage.newSlot(metrics))

  override protected def doCanonicalize(): SparkPlan =
    copy(source.canonicalized.asInstanceOf[RDDScanExec])(original)
}

object SeracShuffleScanExec {

  /** The blocks behind a leaf, if it reads such a shuffle. */
  def blocksOf(leaf: SparkPlan): Option[RDD[Array[Byte]]] = Some(leaf)
    .collect { case scan: RDDScanExec => scan.rdd }
    .collect { case query: SQLExecutionRDD => query.sqlRDD }
    .collect { case shuffled: BlockRowsRDD => shuffled.blocks }
}
