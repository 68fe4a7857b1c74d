package io.serac.spark.expressions

import io.serac.proto.EvalMode
import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.types.DataType

/** What one of Spark's expression nodes becomes in the engine. */
private sealed trait Term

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
 * A native term that leaves rare rows to Spark. A batch on which it fails is evaluated by Spark's
 * own expression, whose values or error stand.
 */
private final case class Deferred(native: Term) extends Term

/** The last argument of a higher-order function. Its body is bound to the parameters. */
private final case class Lambda(parameters: Seq[DataType], body: Expression) extends Term

/** The whole node is evaluated by Spark, for this reason. */
private final case class Hosted(reason: String) extends Term
