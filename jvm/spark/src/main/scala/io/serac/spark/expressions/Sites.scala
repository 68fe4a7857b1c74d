package io.serac.spark.expressions

import org.apache.spark.sql.catalyst.expressions.{BoundReference, Expression, Literal}

/** Spark's own expressions that a plan refers to by site number. [[SiteRunner]] evaluates them. */
final class Sites private[expressions] (private[expressions] val all: Array[Sites.Site])
    extends Serializable {
  def anyEvaluated: Boolean = all.exists(_.isInstanceOf[Sites.Evaluated])
}

private[expressions] object Sites {
  sealed trait Site

  /** One that can fail in the engine, bound to the operands that the engine then reports. */
  final case class Failing(template: Expression) extends Site

  /** One that the engine lacks, bound to the fields of the rows that the engine sends. */
  final case class Evaluated(template: Expression, fields: Int) extends Site

  /** Children become references, so that no subquery's plan is kept. */
  def failing(e: Expression): Site = Failing(e.withNewChildren(e.children.zipWithIndex.map {
    case (literal: Literal, _) => literal
    case (child, index) => BoundReference(index, child.dataType, nullable = true)
  }))
}
