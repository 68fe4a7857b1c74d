package io.serac.spark.nodes

import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}

import io.serac.spark.expressions.Functions
import io.serac.spark.stage.{Pipeline, StageBuilder}

/** Keeps rows that meet every bound condition, in order. */
case class SeracFilterExec(conditions: Seq[Expression], child: SparkPlan)(val original: Original)
    extends UnaryExecNode
    with Replacement {

  override protected def emit(stage: StageBuilder): Pipeline = emitColumns(stage, output.indices)

  /** A scan tests conditions in any order, so it gets only those before the first that can fail. */
  override protected def emitColumns(stage: StageBuilder, columns: Seq[Int]): Pipeline = {
    val (pushed, kept) = child match {
      case scan: SeracScanExec if scan.mayFilter => conditions.span(!Functions.canFail(_))
      case _ => (Nil, conditions)
    }
    val needed = (columns ++ SeracExec.columnsOf(kept)).distinct
    val input = child match {
      case scan: SeracScanExec => scan.emitFiltered(stage, needed, pushed)
      case _ => SeracExec.pipeline(stage, child, needed)
    }
    val filtered = input
      .andThen(SeracExec.filter(stage, SeracExec.rebind(kept, needed)))
      .metered(stage.newSlot(metrics))
    SeracExec.select(stage, filtered, needed.map(output), columns.map(needed.indexOf(_)))
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)(original)
}

/** Computes bound expressions. */
case class SeracProjectExec(results: Seq[Expression], child: SparkPlan)(val original: Original)
    extends UnaryExecNode
    with Replacement {

  override protected def emit(stage: StageBuilder): Pipeline = {
    val needed = SeracExec.columnsOf(results)
    SeracExec
      .pipeline(stage, child, needed)
      .andThen(SeracExec.project(stage, SeracExec.rebind(results, needed)))
      .metered(stage.newSlot(metrics))
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)(original)
}
