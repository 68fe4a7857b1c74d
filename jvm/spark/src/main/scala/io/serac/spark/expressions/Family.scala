package io.serac.spark.expressions

import java.util.Locale

import scala.reflect.ClassTag

import io.serac.proto.EvalMode
import org.apache.spark.sql.catalyst.expressions.{Expression, UnaryExpression}
import org.apache.spark.sql.catalyst.expressions.objects.{Invoke, InvokeLike, StaticInvoke}
import org.apache.spark.sql.types.ObjectType

/**
 * One class of expression, or one method that Spark invokes. Those that only Spark's planner writes
 * have no SQL names.
 */
private final class FunctionRow(
    val key: String,
    val sqlNames: Seq[String],
    val translate: Expression => Term) {
  val switches: Seq[String] = sqlNames :+ key.split('.').last.toLowerCase(Locale.ROOT)
}

private object FunctionRow {
  def keyOf(e: Expression): String = e match {
    case call: StaticInvoke => s"${call.staticObject.getName.stripSuffix("$")}.${call.functionName}"
    case call: Invoke =>
      val owner = call.targetObject.dataType match {
        case ObjectType(owner) => owner.getName
        case value => value.typeName
      }
      s"$owner.${call.functionName}"
    case _ => e.getClass.getName
  }
}

/** A part of the table of native functions. A translation may throw [[Unsupported]]. */
private trait Family {
  def rows: Seq[FunctionRow]

  protected final def row[E <: Expression](sqlNames: String*)(translate: E => Term)(implicit
      tag: ClassTag[E]): FunctionRow =
    new FunctionRow(tag.runtimeClass.getName, sqlNames, e => translate(e.asInstanceOf[E]))

  /** The owner is a class's name, or for a method of a SQL value that of its type, as "string". */
  protected final def invoked(owner: String, method: String, sqlNames: String*)(
      translate: InvokeLike => Term): FunctionRow =
    new FunctionRow(
      s"${owner.stripSuffix("$")}.$method",
      sqlNames,
      e => translate(e.asInstanceOf[InvokeLike]))

  protected final def invoked(owner: Class[_], method: String, sqlNames: String*)(
      translate: InvokeLike => Term): FunctionRow =
    invoked(owner.getName, method, sqlNames: _*)(translate)

  protected final def call(function: String, mode: EvalMode = EvalMode.LEGACY)(
      e: Expression): Native =
    Native(function, e.dataType, e.children.map(Operand), mode)

  protected final def onlyChild(e: UnaryExpression): Term = Operand(e.child)
}
