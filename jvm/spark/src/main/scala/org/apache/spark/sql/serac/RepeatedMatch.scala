package org.apache.spark.sql.serac

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.LeafExpression
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.errors.QueryExecutionErrors
import org.apache.spark.sql.types.{DataType, NullType}

/** The error site of a MERGE in which a row of the target matches twice. */
case class RepeatedMatch() extends LeafExpression with CodegenFallback {
  override def dataType: DataType = NullType
  override def nullable: Boolean = true

  override def eval(input: InternalRow): Any =
    throw QueryExecutionErrors.mergeCardinalityViolationError()
}
