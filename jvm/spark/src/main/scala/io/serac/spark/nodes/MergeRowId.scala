package io.serac.spark.nodes

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.codegen.{CodegenContext, ExprCode}
import org.apache.spark.sql.types.{DataType, LongType}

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
