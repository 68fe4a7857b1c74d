package io.serac.spark.expressions

import java.util.Locale

import scala.reflect.ClassTag

import io.serac.proto.EvalMode
import org.apache.spark.sql.catalyst.expressions.{Expression, UnaryExpression}

/** One class of expression. Those that only Spark's planner writes have no SQL names. */
private final class FunctionRow(
    val expressionClass: Class[_],
    val sqlNames: Seq[String],
    val translate: Expression => Term) {
  val switches: Seq[String] = sqlNames :+ expressionClass.getSimpleName.toLowerCase(Locale.ROOT)
}

/** A part of the table of native functions. A translation may throw [[Unsupported]]. */
private trait Family {
  def rows: Seq[FunctionRow]

  protected final def row[E <: Expression](sqlNames: String*)(translate: E => Term)(implicit
      tag: ClassTag[E]): FunctionRow =
    new FunctionRow(tag.runtimeClass, sqlNames, e => translate(e.asInstanceOf[E]))

  protected final def call(function: String, mode: EvalMode = EvalMode.LEGACY)(
      e: Expression): Term =
    Native(function, e.dataType, e.children.map(Operand), mode)

  protected final def onlyChild(e: UnaryExpression): Term = Operand(e.child)
}
