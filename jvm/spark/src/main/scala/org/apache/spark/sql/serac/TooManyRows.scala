package org.apache.spark.sql.serac

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.LeafExpression
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.types.{DataType, NullType}

/** The error site of a join that stands for a scalar subquery. */
case class TooManyRows() extends LeafExpression with CodegenFallback {
  override def dataType: DataType = NullType
  override def nullable: Boolean = true

  override def eval(input: InternalRow): Any =
    throw Version.tooManyRows
}
