package io.serac.spark.nodes

import org.apache.spark.sql.catalyst.expressions.{Attribute, AttributeReference, Expression}
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}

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

  override protected def emit(stage: StageBuilder): Pipeline = SeracExec.pipeline(stage, child)
    .andThen(SeracExec.project(stage, columns ++ keys))
    .andThen(proto.Node.newBuilder().setFileWrite(message))

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}
