package io.serac.spark.nodes

import org.apache.spark.sql.catalyst.expressions.{
  Attribute, AttributeReference, Expression, SortOrder
}
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}
import org.apache.spark.sql.types.{DoubleType, FloatType}

import io.serac.proto
import io.serac.spark.stage.{Pipeline, StageBuilder}

/**
 * The engine's part of a write of plain files, which is in no plan that Spark sees. It stores the
 * bound `columns`, and returns the bound `keys` of each file before it writes that file.
 */
case class FileWriteExec(
    message: proto.FileWrite,
    columns: Seq[Expression],
    keys: Seq[Expression],
    child: SparkPlan
) extends UnaryExecNode
    with SeracExec {

  override lazy val output: Seq[Attribute] = keys.map(key => AttributeReference("", key.dataType)())

  /** The engine does without a sort that only brings each file's rows together. */
  override protected def emit(stage: StageBuilder): Pipeline = {
    val (rows, isUnsorted) = child match {
      case SeracSortExec(order, None, input) if message.getMostRows == 0 && isByKeys(order) =>
        (input, true)
      case _ => (child, false)
    }
    SeracExec.pipeline(stage, rows)
      .andThen(SeracExec.project(stage, columns ++ keys))
      .andThen(proto.Node.newBuilder().setFileWrite(message.toBuilder.setUnsorted(isUnsorted)))
  }

  private def isByKeys(order: Seq[SortOrder]): Boolean =
    order.corresponds(keys)(_.child.semanticEquals(_)) &&
      !keys.exists(key => key.dataType == FloatType || key.dataType == DoubleType)

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}
