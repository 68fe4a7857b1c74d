package io.serac.spark.expressions

import org.apache.spark.sql.catalyst.expressions.{CreateArray, ScalaUDF}
import org.apache.spark.sql.types.BinaryType

import io.serac.spark.source.iceberg.ZOrderInternals

/**
 * The key by which Iceberg's compaction sorts in z-order: a UDF that interleaves an array, whose
 * elements are UDFs of one column each. Any other UDF is Spark's to evaluate.
 */
private object ZOrderFunctions extends Family {

  /** A key is a column of the sort, so a batch of them must stay small. */
  private val MaxBytes = 1024

  override val rows: Seq[FunctionRow] = Seq(row[ScalaUDF]() { udf =>
    (udf.children, ZOrderInternals.sizesOf(udf)) match {
      case (Seq(CreateArray(parts, _)), Some(sizes)) if parts.forall(_.isInstanceOf[ScalaUDF]) =>
        if (math.max(sizes.textBytes, sizes.keyBytes) > MaxBytes) {
          throw new Unsupported(s"a z-order key has over $MaxBytes bytes")
        }
        val options = Seq(sizes.textBytes, sizes.keyBytes).map(Terms.constant)
        Native("iceberg_z_order", BinaryType, parts.flatMap(_.children).map(Operand) ++ options)
      case _ => throw new Unsupported(s"the function ${udf.name} is not supported")
    }
  })
}
