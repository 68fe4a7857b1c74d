package io.serac.spark.nodes

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.execution.{CodegenSupport, SparkPlan, WholeStageCodegenExec}
import org.apache.spark.sql.internal.SQLConf

import io.serac.spark.expressions.{Functions, Types}

/** What decides when Spark's generated code computes a value, and so on which rows it can fail. */
object GeneratedCode {

  /** Whether Spark compiles one of its nodes into one loop with its neighbours. */
  def covers(stock: SparkPlan): Boolean = stock match {
    case node: CodegenSupport if node.supportCodegen && stock.conf.wholeStageEnabled =>
      !stock.expressions.exists(_.exists(isInterpreted)) &&
      !(stock +: stock.children).exists(p =>
        WholeStageCodegenExec.isTooManyFields(p.conf, p.schema))
    case _ => false
  }

  /** The columns that a projection names twice or more. Spark computes them ahead of it. */
  def repeatedColumns(results: Seq[Expression]): Seq[Int] = {
    val uses = results.flatMap(_.collect { case column: BoundReference => column.ordinal })
    uses.diff(uses.distinct).distinct
  }

  /** The repeated parts of a projection that can fail. Spark computes them ahead of it too. */
  def repeatedParts(results: Seq[Expression], conf: SQLConf): Seq[Expression] =
    if (!conf.subexpressionEliminationEnabled || !results.exists(Functions.canFail)) Nil
    else {
      val parts = new EquivalentExpressions
      results.foreach(parts.addExprTree(_))
      parts.getCommonSubexpressions.toList.filter { part =>
        !part.foldable && Types.isSupported(part.dataType) && Functions.canFail(part)
      }
    }

  private def isInterpreted(e: Expression): Boolean =
    e.isInstanceOf[CodegenFallback] && !e.isInstanceOf[LeafExpression]
}
