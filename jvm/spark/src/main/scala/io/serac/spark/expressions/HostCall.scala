package io.serac.spark.expressions

import scala.collection.mutable

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._

/**
 * An expression that Spark evaluates: `template`, bound to the `arguments` that the engine sends.
 */
private final case class HostCall(template: Expression, arguments: Seq[Expression])

private object HostCall {

  /**
   * The engine computes the largest parts of `e` that cannot fail. A part that can stays with
   * Spark, which alone knows the rows that reach it. Throws [[Unsupported]] with `reason` if the
   * expression needs more than a row's values.
   */
  def of(e: Expression, reason: String, resolveSubqueries: Boolean): HostCall = {
    val arguments = mutable.LinkedHashMap.empty[Expression, BoundReference]
    def argument(part: Expression) = {
      Types.require(part.dataType)
      arguments.getOrElseUpdate(part, BoundReference(arguments.size, part.dataType, part.nullable))
    }
    def bind(part: Expression, depth: Int): Expression = part match {
      case _: Literal => part
      case Constant() =>
        Literal(if (resolveSubqueries) part.eval(InternalRow.empty) else null, part.dataType)
      case _: Attribute | _: BoundReference => argument(part)
      case _ if depth > 0 && isComputedAhead(part) => argument(part)
      case _: Unevaluable | _: PlanExpression[_] | _: Generator => throw new Unsupported(reason)
      case _ if depth > ExpressionSerializer.MaxDepth => throw ExpressionSerializer.tooDeep
      case _ => part.mapChildren(bind(_, depth + 1))
    }
    if (!e.deterministic) throw new Unsupported(s"$reason, and is not deterministic")
    val template = bind(e, 0)
    HostCall(template, arguments.keys.toList)
  }

  /** Spark expects some arguments to be foldable, so those stay as they are. */
  private def isComputedAhead(part: Expression): Boolean =
    Types.isSupported(part.dataType) && !Functions.canFail(part) && !part.foldable
}
