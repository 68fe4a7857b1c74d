package io.serac.spark.planner.convert

import org.apache.spark.sql.catalyst.expressions.{Attribute, AttributeSet}
import org.apache.spark.sql.execution.{ColumnarToRowTransition, ProjectExec, SparkPlan}
import org.apache.spark.sql.execution.datasources.v2.{MicroBatchScanExec, V2TableWriteExec}

import io.serac.spark.source.iceberg.IcebergScan

/**
 * A stream keeps the types that it started with. If its table then promotes a column, stock may
 * cast or discard values that no native column of the old type could hold. A stage that passes them
 * all on stays native, and so fails at a decimal that stock would turn into null.
 */
private[convert] object WidenedStreams {

  /** Why all of a stage must stay stock's, if it must. */
  def whyNot(stage: SparkPlan): Option[String] = {
    val widened = stage.collect { case node: MicroBatchScanExec =>
      LateScans.verdict(node) match {
        case Some(Right(scan: IcebergScan)) =>
          node.output.indices.filter(scan.isPromoted).map(node.output)
        case _ => Nil
      }
    }.flatten
    widened.find(column => stage.exists(!passesOn(_, column)))
      .map(column => s"column ${column.name} was widened after the stream started")
  }

  private def passesOn(node: SparkPlan, column: Attribute): Boolean = node match {
    case _: MicroBatchScanExec | _: ColumnarToRowTransition | _: V2TableWriteExec => true
    case ProjectExec(results, _) =>
      val (copied, computed) = results.partition(_.isInstanceOf[Attribute])
      AttributeSet(copied).contains(column) && !AttributeSet(computed).contains(column)
    case _ => false
  }
}
