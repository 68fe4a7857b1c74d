package io.serac.spark.nodes

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Expression, UnaryExpression}
import org.apache.spark.sql.catalyst.expressions.codegen.{CodegenContext, ExprCode}
import org.apache.spark.sql.types.DataType

/**
 * A seeded or positional function whose rows stock takes from a shuffle, in no fixed order. Any row
 * may then get any of its values. It is evaluated and printed as the function itself.
 */
case class AnyOrder(child: Expression) extends UnaryExpression {
  override def dataType: DataType = child.dataType
  override def toString: String = child.toString
  override def sql: String = child.sql
  override def eval(input: InternalRow): Any = child.eval(input)

  override protected def doGenCode(context: CodegenContext, result: ExprCode): ExprCode =
    child.genCode(context)

  override protected def withNewChildInternal(newChild: Expression): Expression = copy(newChild)
}
