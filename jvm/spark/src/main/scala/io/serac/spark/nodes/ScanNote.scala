package io.serac.spark.nodes

import org.apache.spark.sql.catalyst.expressions.{LeafExpression, Unevaluable}
import org.apache.spark.sql.types.{BooleanType, DataType}

import io.serac.spark.source.TableScan

/**
 * Rides among the runtime filters of Spark's own scan node, which ignores it. It holds the native
 * scan that will replace the node, or the reason why none will. Its `description` keeps apart two
 * scans whose hashes collide.
 */
case class ScanNote(description: String, @transient verdict: Either[String, TableScan])
    extends LeafExpression
    with Unevaluable {
  override def dataType: DataType = BooleanType
  override def nullable: Boolean = false
  override def toString: String = "serac_note"
}
