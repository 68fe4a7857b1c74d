package io.serac.spark.expressions

import org.apache.spark.sql.catalyst.expressions.{BoundReference, Expression, Literal}
import org.apache.spark.sql.types.DataType

/** Spark's own expressions that a plan refers to by number. [[HostEvaluator]] evaluates them. */
final class HostExpressions private[expressions] (
    private[expressions] val all: Array[HostExpressions.Entry])
    extends Serializable {
  def anyEvaluated: Boolean = all.exists(_.isInstanceOf[HostExpressions.Evaluated])
}

private[expressions] object HostExpressions {
  sealed trait Entry

  /** One that can fail in the engine, bound to the operands that the engine then reports. */
  final case class Failing(template: Expression) extends Entry

  /** One that the engine lacks, bound to the arguments that the engine sends. */
  final case class Evaluated(template: Expression, arguments: Seq[DataType]) extends Entry

  /** Children become references, so that no subquery's plan is kept. */
  def failing(e: Expression): Entry = Failing(e.withNewChildren(e.children.zipWithIndex.map {
    case (literal: Literal, _) => literal
    case (child, index) => BoundReference(index, child.dataType, nullable = true)
  }))
}
