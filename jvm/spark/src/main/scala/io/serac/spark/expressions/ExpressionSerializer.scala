package io.serac.spark.expressions

import scala.collection.mutable
import scala.jdk.CollectionConverters._

import io.serac.proto
import io.serac.spark.Settings
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, BoundReference, Expression, Literal}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.DataType

/**
 * Turns the expressions of one plan into protobuf, and numbers those that can fail or that Spark
 * evaluates.
 *
 * With `resolveSubqueries`, a scalar subquery must have finished, and becomes its result. Without,
 * it becomes a null, which is enough to learn whether the expression is supported.
 */
final class ExpressionSerializer(conf: SQLConf, resolveSubqueries: Boolean) {
  private val disabled: Set[String] = Settings.DisabledFunctions(conf)
  private val entries = mutable.ArrayBuffer.empty[HostExpressions.Entry]

  /** Binds attributes to their places in `input`. Throws [[Unsupported]]. */
  def apply(e: Expression, input: Seq[Attribute]): proto.Expression = serialize(e, input, 1)

  /** Registers an expression whose children are the operands that the engine will report. */
  def failing(e: Expression): Int = register(HostExpressions.failing(e))

  /** The host expressions registered so far. */
  def hostExpressions: HostExpressions = new HostExpressions(entries.toArray)

  private def register(entry: HostExpressions.Entry): Int = {
    entries += entry
    entries.size - 1
  }

  private def typed(dataType: DataType) =
    proto.Expression.newBuilder.setType(Types.toProto(dataType))

  private def serialize(e: Expression, input: Seq[Attribute], depth: Int): proto.Expression =
    e match {
      case _ if depth > ExpressionSerializer.MaxDepth => throw ExpressionSerializer.tooDeep
      case attribute: Attribute => typed(e.dataType).setColumn(ordinal(attribute, input)).build
      case bound: BoundReference => typed(e.dataType).setColumn(bound.ordinal).build
      case Constant() =>
        val builder = typed(e.dataType)
        if (resolveSubqueries || e.isInstanceOf[Literal]) {
          Option(e.eval(InternalRow.empty)).foreach { value =>
            builder.setLiteral(Types.encode(value, e.dataType))
          }
        }
        builder.build
      case _ => new Node(e, input, depth).message(Functions.translate(e, disabled))
    }

  /** The terms that one of Spark's nodes became. */
  private final class Node(origin: Expression, input: Seq[Attribute], depth: Int) {
    private lazy val number = failing(origin)

    def message(term: Term): proto.Expression = term match {
      case Operand(operand) => serialize(operand, input, depth + 1)
      case Native(function, dataType, arguments, mode) =>
        val call = start(function, arguments).setMode(mode)
        if (mode == proto.EvalMode.ANSI) call.setHostExpression(number)
        typed(dataType).setCall(call).build
      case Deferred(native) =>
        val rare = Hosted(s"${origin.prettyName} leaves some rows to Spark")
        typed(origin.dataType).setCall(start("deferred", Seq(native, rare))).build
      case Hosted(reason) =>
        val host = HostCall.of(origin, reason, resolveSubqueries)
        val call = start("host", host.arguments.map(Operand))
          .setMode(proto.EvalMode.ANSI)
          .setHostExpression(register(HostExpressions.Evaluated(
            host.template,
            host.arguments.size)))
        typed(origin.dataType).setCall(call).build
      case Lambda(parameters, body) =>
        val lambda = proto.Lambda.newBuilder
          .addAllParameters(parameters.map(Types.toProto).asJava)
          .setBody(serialize(body, Nil, depth + 1))
        typed(body.dataType).setLambda(lambda).build
    }

    private def start(function: String, arguments: Seq[Term]) =
      proto.Call.newBuilder.setFunction(function).addAllArguments(arguments.map(message).asJava)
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

  /** Whether bound expressions can be serialized. */
  def accepts(expressions: Seq[Expression], conf: SQLConf): Boolean =
    try {
      val trial = new ExpressionSerializer(conf, resolveSubqueries = false)
      expressions.foreach(trial(_, Nil))
      true
    } catch {
      case _: Unsupported => false
    }

  private[expressions] def tooDeep: Unsupported =
    new Unsupported(s"an expression is nested over $MaxDepth deep")
}
