package io.serac.spark.expressions

import scala.collection.mutable

import io.serac.proto.EvalMode
import org.apache.spark.sql.catalyst.expressions.{EvalMode => _, _}

/** The one table of the expressions that are native. */
object Functions {

  private val table: Seq[FunctionRow] =
    Seq(LogicFunctions, NumberFunctions, TextFunctions, TimeFunctions).flatMap(_.rows)

  private val rowsByClass: Map[Class[_], FunctionRow] =
    table.map(row => row.expressionClass -> row).toMap

  /** The SQL names of the native functions and operators. */
  val names: Seq[String] = table.flatMap(_.sqlNames).distinct

  /** False only if evaluating the expression raises no error on any row. */
  def canFail(e: Expression): Boolean = {
    val pending = mutable.Stack[Term](Operand(e))
    var fails = false
    while (!fails && pending.nonEmpty) {
      pending.pop() match {
        case native: Native =>
          fails = native.mode == EvalMode.ANSI
          pending.pushAll(native.arguments)
        case Operand(_: Attribute | _: BoundReference | Constant()) =>
        case Operand(other) =>
          try pending.push(translate(other, Set.empty))
          catch { case _: Unsupported => fails = true }
      }
    }
    fails
  }

  /** Translates one node. `disabled` holds SQL or class names in lower case. */
  private[expressions] def translate(e: Expression, disabled: Set[String]): Term =
    rowsByClass.get(e.getClass) match {
      case None =>
        val name = e match {
          case udf: UserDefinedExpression => udf.name
          case _ => e.prettyName
        }
        throw new Unsupported(s"the function $name is not supported")
      case Some(row) =>
        row.switches.find(disabled).foreach { name =>
          throw new Unsupported(s"the function $name is disabled")
        }
        row.translate(e)
    }

}
