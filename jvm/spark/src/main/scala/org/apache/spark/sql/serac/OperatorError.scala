package org.apache.spark.sql.serac

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.LeafExpression
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.errors.QueryExecutionErrors
import org.apache.spark.sql.types.{DataType, NullType}

/** Stands for an error that an operator raises, and no expression of the query. */
sealed abstract class OperatorError extends LeafExpression with CodegenFallback {
  protected def error: Throwable

  override def dataType: DataType = NullType
  override def nullable: Boolean = true
  override def eval(input: InternalRow): Any = throw error
}

/** In a MERGE, a row of the target matches twice. */
case class RepeatedMatch() extends OperatorError {
  override protected def error: Throwable = QueryExecutionErrors.mergeCardinalityViolationError()
}

/** A join that stands for a scalar subquery finds two rows. */
case class TooManyRows() extends OperatorError {
  override protected def error: Throwable = Version.tooManyRows
}
