package io.serac.spark.expressions

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Expression, Predicate, UnaryExpression}
import org.apache.spark.sql.catalyst.expressions.codegen._
import org.apache.spark.sql.catalyst.expressions.codegen.Block._

/**
 * Sets the first field of `target` to a value, and is true. Unlike Spark's projections it neither
 * boxes nor copies the value.
 */
private final case class Deliver(child: Expression, target: InternalRow)
    extends UnaryExpression
    with Predicate {
  override def nullable: Boolean = false

  override def eval(input: InternalRow): Any = {
    target.update(0, child.eval(input))
    true
  }

  override protected def doGenCode(context: CodegenContext, result: ExprCode): ExprCode = {
    val value = child.genCode(context)
    val row = context.addReferenceObj("target", target, classOf[InternalRow].getName)
    val setter =
      if (!CodeGenerator.isPrimitiveType(child.dataType)) "update"
      else s"set${CodeGenerator.primitiveTypeName(child.dataType)}"
    val delivery = code"""
      ${value.code}
      if (${value.isNull}) {
        $row.setNullAt(0);
      } else {
        $row.$setter(0, ${value.value});
      }"""
    ExprCode(delivery, FalseLiteral, TrueLiteral)
  }

  override protected def withNewChildInternal(newChild: Expression): Expression =
    copy(child = newChild)
}
