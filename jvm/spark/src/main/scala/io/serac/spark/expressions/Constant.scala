package io.serac.spark.expressions

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution

/** Matches the expressions that reach the engine as literals. */
private object Constant {
  def unapply(e: Expression): Boolean = e match {
    case _: Literal | _: execution.ScalarSubquery => true
    case _: LeafMathExpression => true
    case subquery: ScalarSubquery => subquery.children.isEmpty
    // Spark merges similar scalar subqueries into one that returns a struct.
    case field: GetStructField => unapply(field.child)
    case _ => VersionFunctions.isVariable(e)
  }
}
