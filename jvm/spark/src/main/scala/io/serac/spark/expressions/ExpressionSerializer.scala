package io.serac.spark.expressions

import scala.collection.mutable
import scala.jdk.CollectionConverters._

import io.serac.proto
import io.serac.spark.Settings
import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression}
import org.apache.spark.sql.internal.SQLConf

/**
 * Turns the expressions of one plan into protobuf. It lists their calls, and numbers those that can
 * fail or that Spark evaluates.
 *
 * With `resolveSubqueries`, a scalar subquery must have finished, and becomes its result. Without,
 * it becomes a null, which is enough to learn whether the expression is supported.
 */
final class ExpressionSerializer(conf: SQLConf, val resolveSubqueries: Boolean) {
  private[expressions] val disabled: Set[String] = Settings.DisabledFunctions(conf)
  private val entries = mutable.ArrayBuffer.empty[HostExpressions.Entry]
  private val calls = mutable.ArrayBuffer.empty[proto.Subexpression.Builder]

  /** Starts a graph for bound expressions over the same rows. */
  def graph(): ExpressionGraph = new ExpressionGraph(this, Nil)

  /** One expression on its own. Binds attributes to `input`. Throws [[Unsupported]]. */
  def apply(e: Expression, input: Seq[Attribute]): proto.Expression =
    new ExpressionGraph(this, input)(e)

  /** Registers an expression whose children are the operands that the engine will report. */
  def failing(e: Expression): Int = register(HostExpressions.failing(e))

  /** The host expressions registered so far. */
  def hostExpressions: HostExpressions = new HostExpressions(entries.toArray)

  /** The calls that the messages so far refer to, for the plan. */
  def subexpressions: java.lang.Iterable[proto.Subexpression] = calls.map(_.build).asJava

  private[expressions] def register(entry: HostExpressions.Entry): Int = {
    entries += entry
    entries.size - 1
  }

  /** Lists a call, and returns a reference to it. */
  private[expressions] def list(call: proto.Expression): proto.Expression = {
    call.getCall.getArgumentsList.forEach(use(_): Unit)
    calls += proto.Subexpression.newBuilder.setExpression(call).setUses(0)
    proto.Expression.newBuilder.setSubexpression(calls.size - 1).build
  }

  /** Counts one more use of a message. */
  private[expressions] def use(message: proto.Expression): proto.Expression = {
    if (message.hasSubexpression) {
      val call = calls(message.getSubexpression)
      call.setUses(call.getUses + 1)
    }
    message
  }
}

object ExpressionSerializer {

  /** Bounds recursion here and in the engine. A chain of AND or of OR counts as one level. */
  val MaxDepth: Int = 200

  /** Whether bound expressions can be serialized. */
  def accepts(expressions: Seq[Expression], conf: SQLConf): Boolean =
    try {
      new ExpressionSerializer(conf, resolveSubqueries = false).graph().all(expressions)
      true
    } catch {
      case _: Unsupported => false
    }

  private[expressions] def tooDeep: Unsupported =
    new Unsupported(s"an expression is nested over $MaxDepth deep")
}
