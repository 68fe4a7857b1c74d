package io.serac.spark.expressions

import java.util.IdentityHashMap

import scala.collection.mutable

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{EvalMode => _, _}

import io.serac.proto.EvalMode

/**
 * An expression that Spark evaluates: `template`, bound to the `arguments` that the engine sends.
 */
private final case class HostCall(template: Expression, arguments: Seq[Expression])

/**
 * Divides the expressions of one graph between Spark and the engine. The engine computes the
 * largest parts that cannot fail. A part that can stays with Spark, which alone knows the rows that
 * reach it, unless the engine computes it for all of those rows anyway.
 */
private final class HostCalls(resolveSubqueries: Boolean) {
  private val failing = new IdentityHashMap[Expression, java.lang.Boolean]
  private var repeated = new Repeated(Nil)

  /** Notes the expressions that are computed for every row. */
  def expect(expressions: Seq[Expression]): Unit = repeated = new Repeated(expressions)

  /**
   * `computed` is a part that the engine already has. Throws [[Unsupported]] with `reason` if the
   * expression needs more than a row's values.
   */
  def of(e: Expression, reason: String, computed: Option[Expression]): HostCall = {
    val arguments = mutable.LinkedHashMap.empty[Expression, BoundReference]
    def argument(part: Expression) = {
      Types.require(part.dataType)
      arguments.getOrElseUpdate(part, BoundReference(arguments.size, part.dataType, part.nullable))
    }
    // Spark expects some arguments to be foldable, so those stay as they are.
    def isComputedAhead(part: Expression) =
      (computed.exists(_ eq part) || !canFail(part, 0) || repeated(part)) &&
        Types.isSupported(part.dataType) && !part.foldable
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

  /** As [[Functions.canFail]], but translates each node once however often it is asked. */
  private def canFail(e: Expression, depth: Int): Boolean = {
    def fails(term: Term): Boolean = term match {
      case Operand(operand) => canFail(operand, depth + 1)
      case Lambda(_, body) => canFail(body, depth + 1)
      case native: Native => native.mode == EvalMode.ANSI || native.arguments.exists(fails)
      case _: Hosted | _: Deferred => true
    }
    e match {
      case _: Attribute | _: BoundReference | Constant() => false
      case _ if depth > ExpressionSerializer.MaxDepth => throw ExpressionSerializer.tooDeep
      case _ =>
        if (!failing.containsKey(e)) failing.put(e, fails(Functions.translate(e, Set.empty)))
        failing.get(e)
    }
  }

  /** The expressions, and their repeated parts that are computed whichever branch a row takes. */
  private final class Repeated(expressions: Seq[Expression]) {
    private lazy val parts = {
      val found = new EquivalentExpressions(skipForShortcutEnable = true)
      expressions.foreach(found.addExprTree(_))
      (expressions ++ found.getCommonSubexpressions).map(_.canonicalized).toSet
    }

    def apply(part: Expression): Boolean = expressions.nonEmpty && parts(part.canonicalized)
  }
}
