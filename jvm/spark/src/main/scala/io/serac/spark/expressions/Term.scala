package io.serac.spark.expressions

import io.serac.proto.EvalMode
import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.types.DataType

/** What one of Spark's expression nodes becomes in the engine. */
private sealed trait Term {

  /** The one of Spark's expressions that a call evaluates first, and so for each of its rows. */
  final def firstOperand: Option[Expression] = this match {
    case call: Native =>
      call.arguments.headOption.flatMap {
        case Operand(operand) => Some(operand)
        case inner => inner.firstOperand
      }
    case _ => None
  }
}

/** Another of Spark's expressions, usually a child, which is translated in its turn. */
private final case class Operand(expression: Expression) extends Term

/** A function of the engine. Only one in ANSI mode can fail. */
private final case class Native(
    function: String,
    dataType: DataType,
    arguments: Seq[Term],
    mode: EvalMode = EvalMode.LEGACY)
    extends Term

/**
 * A native term that leaves rare rows to Spark. A row on which it fails is evaluated by Spark's own
 * expression, whose value or error stands.
 */
private final case class Deferred(native: Term) extends Term

/** The last argument of a higher-order function. Its body is bound to the parameters. */
private final case class Lambda(parameters: Seq[DataType], body: Expression) extends Term

/** The whole node is evaluated by Spark, for this reason. */
private final case class Hosted(reason: String) extends Term
