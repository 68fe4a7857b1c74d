package io.serac.spark.expressions

import java.util.IdentityHashMap

import scala.collection.mutable
import scala.jdk.CollectionConverters._

import io.serac.proto
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, BoundReference, Expression, Literal}
import org.apache.spark.sql.types.DataType

/**
 * Serializes expressions over the same rows, so that equal calls become one, which the engine
 * computes once for each row. A call is known by its function and its arguments' numbers, so the
 * work and the messages are linear in the expressions' size. Methods throw [[Unsupported]].
 */
final class ExpressionGraph private[expressions] (
    serializer: ExpressionSerializer,
    input: Seq[Attribute]) {
  private val calls = mutable.HashMap.empty[Any, proto.Expression]
  private val hostCalls = new HostCalls(serializer.resolveSubqueries)

  /** A translation may name a child twice. Each message is kept with the depth that it passed. */
  private val visited = new IdentityHashMap[Expression, (proto.Expression, Int)]

  def apply(e: Expression): proto.Expression = serializer.use(serialize(e, 1))

  /** Says which expressions follow, if each of them is computed for every row. */
  def expect(expressions: Seq[Expression]): Unit = hostCalls.expect(expressions)

  /** The messages of expressions that are all computed for every row. */
  def all(expressions: Seq[Expression]): java.lang.Iterable[proto.Expression] = {
    expect(expressions)
    expressions.map(apply).toList.asJava
  }

  private def typed(dataType: DataType) =
    proto.Expression.newBuilder.setType(Types.toProto(dataType))

  private def serialize(e: Expression, depth: Int): proto.Expression = e match {
    case _ if depth > ExpressionSerializer.MaxDepth => throw ExpressionSerializer.tooDeep
    case attribute: Attribute => typed(e.dataType).setColumn(ordinal(attribute)).build
    case bound: BoundReference => typed(e.dataType).setColumn(bound.ordinal).build
    case Constant() =>
      val builder = typed(e.dataType)
      if (serializer.resolveSubqueries || e.isInstanceOf[Literal]) {
        Option(e.eval(InternalRow.empty)).foreach { value =>
          builder.setLiteral(Types.encode(value, e.dataType))
        }
      }
      builder.build
    case _ =>
      Option(visited.get(e)).filter(_._2 >= depth).map(_._1).getOrElse {
        val message = new Node(e, depth).message(Functions.translate(e, serializer.disabled))
        visited.put(e, (message, depth))
        message
      }
  }

  /** The terms that one of Spark's nodes became. */
  private final class Node(origin: Expression, depth: Int) {
    private lazy val number = serializer.failing(origin)

    def message(term: Term): proto.Expression = term match {
      case Operand(operand) => serialize(operand, depth + 1)
      case native: Native => call(native)
      case Deferred(native) =>
        val reason = s"${origin.prettyName} leaves some rows to Spark"
        val arguments = Seq(message(native), hosted(reason, native.firstOperand))
        intern(("deferred", arguments), origin.dataType)(start("deferred", arguments))
      case Hosted(reason) => hosted(reason, None)
      case Lambda(parameters, body) =>
        val lambda = proto.Lambda.newBuilder
          .addAllParameters(parameters.map(Types.toProto).asJava)
          .setBody(serializer.use(serializer.graph().serialize(body, depth + 1)))
        typed(body.dataType).setLambda(lambda).build
    }

    /** A lambda has a graph of its own, so it is serialized only if its call is new. */
    private def call(native: Native): proto.Expression = {
      val parts = native.arguments.toList.map {
        case lambda: Lambda => Left(lambda)
        case other => Right(message(other))
      }
      val known =
        parts.map(_.left.map(lambda => lambda.copy(body = lambda.body.canonicalized)))
      val canFail = native.mode == proto.EvalMode.ANSI
      val failsAs = if (canFail) origin.getClass.getName else ""
      intern((native.function, native.mode, failsAs, known), native.dataType) {
        val call = start(native.function, parts.map(_.fold(message, identity))).setMode(native.mode)
        if (canFail) call.setHostExpression(number) else call
      }
    }

    private def hosted(reason: String, computed: Option[Expression]): proto.Expression = {
      val host = hostCalls.of(origin, reason, computed)
      val arguments = host.arguments.map(serialize(_, depth + 1))
      intern((host.template.canonicalized, arguments), origin.dataType) {
        val entry = HostExpressions.Evaluated(host.template, host.arguments.map(_.dataType))
        start("host", arguments)
          .setMode(proto.EvalMode.ANSI)
          .setHostExpression(serializer.register(entry))
      }
    }
  }

  private def start(function: String, arguments: Seq[proto.Expression]) =
    proto.Call.newBuilder.setFunction(function).addAllArguments(arguments.asJava)

  private def intern(key: Any, dataType: DataType)(call: => proto.Call.Builder): proto.Expression =
    calls.getOrElseUpdate((key, dataType), serializer.list(typed(dataType).setCall(call).build))

  private def ordinal(attribute: Attribute): Int = {
    val index = input.indexWhere(_.exprId == attribute.exprId)
    if (index < 0) {
      throw new Unsupported(s"the column ${attribute.name} is not in the operator's input")
    }
    index
  }
}
