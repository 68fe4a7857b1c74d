package io.serac.spark.expressions

import io.serac.proto.EvalMode
import org.apache.spark.sql.catalyst.expressions.{Expression, Literal}
import org.apache.spark.sql.types.DataType
import org.apache.spark.unsafe.types.UTF8String

/** Short ways to build calls that have more arguments than the expression has children. */
private object Terms {
  def constant(value: Any): Term = Operand(Literal(value))

  /** A call on the children and then `extras`, which cannot fail. */
  def total(function: String, e: Expression, extras: Term*): Term =
    Native(function, e.dataType, e.children.map(Operand) ++ extras)

  /** The same for one that can, whether or not Spark is in ANSI mode. */
  def partial(function: String, e: Expression, extras: Term*): Term =
    Native(function, e.dataType, e.children.map(Operand) ++ extras, EvalMode.ANSI)

  /** Leaves Spark each row that reaches an expression, which few do. */
  def askSpark(e: Expression): Term =
    Deferred(Native(
      "require_value",
      e.dataType,
      Seq(Operand(Literal(null, e.dataType))),
      EvalMode.ANSI))

  /** The same stored values under another type. */
  def relabel(term: Term, dataType: DataType): Term = Native("relabel", dataType, Seq(term))

  /** `what` names the argument in the reason for declining it. */
  def literalText(e: Expression, what: String): String = e match {
    case Literal(text: UTF8String, _) => text.toString
    case _ => throw new Unsupported(s"$what must be a literal")
  }
}
