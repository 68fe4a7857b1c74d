package io.serac.spark.support

import org.apache.spark.SparkThrowable
import org.apache.spark.sql.catalyst.expressions.Expression

/** What the tests need that differs between versions of Spark. */
object TestVersion {
  def condition(error: SparkThrowable): String = error.getErrorClass

  val variantParts: PartialFunction[Any, Seq[Array[Byte]]] = PartialFunction.empty

  val inlineCommonParts: PartialFunction[Expression, Expression] = PartialFunction.empty
}
