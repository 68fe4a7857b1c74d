package io.serac.spark.nodes

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.codegen.{CodegenContext, ExprCode}
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}
import org.apache.spark.sql.types.{DataType, LongType}

import io.serac.proto
import io.serac.proto.Node
import io.serac.spark.stage.{Pipeline, StageBuilder}

/**
 * The id by which a MERGE notices that a row of its target has matched twice. Spark evaluates it as
 * `monotonically_increasing_id`, but no one sees the values, which need only differ.
 */
case class MergeRowId() extends LeafExpression with Nondeterministic {
  @transient private lazy val counter = MonotonicallyIncreasingID()

  override def dataType: DataType = LongType
  override def nullable: Boolean = false
  override def stateful: Boolean = true
  override def prettyName: String = "merge_row_id"

  override protected def initializeInternal(partition: Int): Unit = counter.initialize(partition)
  override protected def evalInternal(input: InternalRow): Any = counter.eval(input)

  override protected def doGenCode(context: CodegenContext, result: ExprCode): ExprCode =
    counter.doGenCode(context, result)

  override def withNewChildrenInternal(children: IndexedSeq[Expression]): Expression = MergeRowId()
}

object MergeRowId {

  /** Whether an expression of a projection defines the id. */
  def isDefinedBy(expression: Expression): Boolean = expression match {
    case Alias(_: MergeRowId, _) => true
    case _ => false
  }
}

/** Adds a [[MergeRowId]] as the last column. */
case class SeracRowIdsExec(child: SparkPlan)(val original: Original)
    extends UnaryExecNode
    with Replacement {

  override protected def emit(stage: StageBuilder): Pipeline = emitColumns(stage, output.indices)

  override protected def emitColumns(stage: StageBuilder, columns: Seq[Int]): Pipeline = {
    val passed = columns.filter(_ < child.output.size)
    val rows = SeracExec.pipeline(stage, child, passed)
    val input = stage.newInput()
    val tasks = rows.tasks.zipWithIndex.map { case (feeds, task) =>
      Chunks.ofLongs(input, task.toLong << SeracRowIdsExec.BitsPerTask) +: feeds
    }
    val numbered = Pipeline(rows.root, tasks)
      .andThen(Node.newBuilder().setRowIds(proto.RowIds.newBuilder().setInput(input)))
      .metered(stage.newSlot(metrics))
    val present = passed :+ child.output.size
    SeracExec.select(stage, numbered, present.map(output), columns.map(present.indexOf(_)))
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)(original)
}

object SeracRowIdsExec {
  private val BitsPerTask = 33
}
