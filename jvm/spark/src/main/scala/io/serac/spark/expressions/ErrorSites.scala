package io.serac.spark.expressions

import scala.util.control.NonFatal

import org.apache.spark.sql.catalyst.expressions.{BoundReference, Expression, GenericInternalRow}

/**
 * The expressions of a plan that can fail, by site number. Spark's own expression is evaluated on
 * the operands that the engine reports, so the exception and its query context are Spark's.
 */
final class ErrorSites private (templates: Array[Expression]) extends Serializable {

  /** A null or missing element of `operands` is a null operand. */
  def exception(site: Int, operands: Array[Array[Byte]]): Throwable = {
    val template = templates(site)
    val values = template.children.zipWithIndex.map { case (child, index) =>
      operands.lift(index).flatMap(Option(_)).map(Types.decode(_, child.dataType)).orNull[Any]
    }
    try {
      val result = template.eval(new GenericInternalRow(values.toArray))
      new IllegalStateException(
        s"Serac failed on ${template.prettyName}(${values.mkString(", ")}), " +
          s"for which Spark gives $result")
    } catch {
      case NonFatal(expected) => expected
    }
  }
}

object ErrorSites {

  /** Children become references to the operands, so that no subquery's plan is kept. */
  private[expressions] def apply(sites: Iterable[Expression]): ErrorSites =
    new ErrorSites(sites.map { site =>
      site.withNewChildren(site.children.zipWithIndex.map { case (child, index) =>
        BoundReference(index, child.dataType, nullable = true)
      })
    }.toArray)
}
