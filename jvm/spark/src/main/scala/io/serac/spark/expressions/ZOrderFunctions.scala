package io.serac.spark.expressions

import org.apache.spark.sql.catalyst.expressions.{CreateArray, Expression, ScalaUDF}
import org.apache.spark.sql.types.{BinaryType, BooleanType}

import io.serac.proto.EvalMode
import io.serac.spark.source.ZOrderInternals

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
        key(parts.map(_.children.head), sizes)
      case _ => throw new Unsupported(s"the function ${udf.name} is not supported")
    }
  })

  /** Iceberg fails on a null boolean, so such a batch is left to it. */
  private def key(columns: Seq[Expression], sizes: ZOrderInternals.Sizes): Term = {
    def isChecked(column: Expression) = column.dataType == BooleanType && column.nullable
    val values = columns.map { column =>
      if (!isChecked(column)) Operand(column)
      else Native("require_value", BooleanType, Seq(Operand(column)), EvalMode.ANSI)
    }
    val options = Seq(sizes.textBytes, sizes.keyBytes).map(Terms.constant)
    val native = Native("iceberg_z_order", BinaryType, values ++ options)
    if (columns.exists(isChecked)) Deferred(native) else native
  }
}
