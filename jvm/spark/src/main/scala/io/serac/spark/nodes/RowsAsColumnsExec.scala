package io.serac.spark.nodes

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution.{RowToColumnarExec, SparkPlan}
import org.apache.spark.sql.vectorized.ColumnarBatch

/**
 * Spark's conversion at the root of a plan that was asked for columns and has only rows. A reader
 * that asked in the hope of native ones can take the rows instead.
 */
final class RowsAsColumnsExec(rows: SparkPlan) extends RowToColumnarExec(rows) {
  override def nodeName: String = "RowToColumnar"

  override def doExecuteColumnar(): RDD[ColumnarBatch] =
    super.doExecuteColumnar().setName(RowsAsColumnsExec.Name)

  override protected def withNewChildInternal(child: SparkPlan): RowToColumnarExec =
    new RowsAsColumnsExec(child)
}

object RowsAsColumnsExec {
  private val Name = "Spark's rows as columns"

  def atRoot(plan: SparkPlan): SparkPlan = plan match {
    case RowToColumnarExec(rows) =>
      val marked = new RowsAsColumnsExec(rows)
      marked.copyTagsFrom(plan)
      marked
    case _ => plan
  }

  def rowsBehind(batches: RDD[ColumnarBatch]): Option[RDD[InternalRow]] =
    Some(batches).filter(_.name == Name).map(_.dependencies.head.rdd.asInstanceOf[RDD[InternalRow]])
}
