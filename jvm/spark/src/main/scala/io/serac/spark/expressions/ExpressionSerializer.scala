package io.serac.spark.expressions

import scala.collection.mutable

import io.serac.proto
import io.serac.spark.Settings
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, BoundReference, Expression, Literal}
import org.apache.spark.sql.internal.SQLConf

/**
 * Turns the expressions of one plan into protobuf, and numbers those that can fail.
 *
 * With `resolveSubqueries`, a scalar subquery must have finished, and becomes its result. Without,
 * it becomes a null, which is enough to learn whether the expression is supported.
 */
final class ExpressionSerializer(conf: SQLConf, resolveSubqueries: Boolean) {
  private val disabled: Set[String] = Settings.DisabledFunctions(conf)
  private val sites = mutable.ArrayBuffer.empty[Expression]

  /** Binds attributes to their places in `input`. Throws [[Unsupported]]. */
  def apply(e: Expression, input: Seq[Attribute]): proto.Expression = serialize(e, input, 1)

  /** Registers an expression whose children are the operands that the engine will report. */
  def site(e: Expression): Int = {
    sites += e
    sites.size - 1
  }

  /** The sites registered so far. */
  def errorSites: ErrorSites = ErrorSites(sites)

  private def serialize(e: Expression, input: Seq[Attribute], depth: Int): proto.Expression = {
    if (depth > ExpressionSerializer.MaxDepth) {
      throw new Unsupported(s"an expression is nested over ${ExpressionSerializer.MaxDepth} deep")
    }
    def typed = proto.Expression.newBuilder.setType(Types.toProto(e.dataType))
    e match {
      case attribute: Attribute => typed.setColumn(ordinal(attribute, input)).build
      case bound: BoundReference => typed.setColumn(bound.ordinal).build
      case Constant() =>
        val builder = typed
        if (resolveSubqueries || e.isInstanceOf[Literal]) {
          Option(e.eval(InternalRow.empty)).foreach { value =>
            builder.setLiteral(Types.encode(value, e.dataType))
          }
        }
        builder.build
      case _ => serializeTerm(Functions.translate(e, disabled), e, input, depth)
    }
  }

  private def serializeTerm(
      term: Term,
      origin: Expression,
      input: Seq[Attribute],
      depth: Int): proto.Expression = term match {
    case Operand(operand) => serialize(operand, input, depth + 1)
    case Native(function, dataType, arguments, mode) =>
      val call = proto.Call.newBuilder.setFunction(function).setMode(mode)
      arguments.map(serializeTerm(_, origin, input, depth)).foreach(call.addArguments)
      if (mode == proto.EvalMode.ANSI) {
        call.setSite(site(origin))
      }
      proto.Expression.newBuilder.setType(Types.toProto(dataType)).setCall(call).build
  }

  private def ordinal(attribute: Attribute, input: Seq[Attribute]): Int = {
    val index = input.indexWhere(_.exprId == attribute.exprId)
    if (index < 0) {
      throw new Unsupported(s"the column ${attribute.name} is not in the operator's input")
    }
    index
  }
}

object ExpressionSerializer {

  /** Bounds recursion here and in the engine. A chain of AND or of OR counts as one level. */
  val MaxDepth: Int = 200
}
