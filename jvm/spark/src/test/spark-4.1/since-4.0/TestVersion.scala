package io.serac.spark.support

import org.apache.spark.SparkThrowable
import org.apache.spark.sql.catalyst.expressions.{CommonExpressionRef, Expression, With}
import org.apache.spark.unsafe.types.VariantVal

/** What the tests need that differs between versions of Spark. */
object TestVersion {
  def condition(error: SparkThrowable): String = error.getCondition

  val variantParts: PartialFunction[Any, Seq[Array[Byte]]] = { case variant: VariantVal =>
    Seq(variant.getValue, variant.getMetadata)
  }

  /** Does what the optimizer does to an expression that names its common parts. */
  val inlineCommonParts: PartialFunction[Expression, Expression] = { case shared: With =>
    val definitions = shared.defs.map(definition => definition.id -> definition.child).toMap
    shared.child.transform {
      case use: CommonExpressionRef if definitions.contains(use.id) => definitions(use.id)
    }
  }
}
