package io.serac.spark.expressions

import org.apache.spark.sql.catalyst.expressions.{Expression, UnaryExpression, Unevaluable}
import org.apache.spark.sql.types.{ArrayType, BinaryType, DataType, StructType}

/** The engine orders structs and arrays through binary keys; see order_key.h. */
object NestedOrder {

  /** An expression of a type that is not nested, which sorts and compares as `e` does. */
  def key(e: Expression): Expression =
    if (!Types.isPacked(e.dataType)) e
    else if (isOrdered(e.dataType)) OrderKey(e)
    else throw new Unsupported(s"the engine has no order for ${e.dataType.sql}")

  private def isOrdered(dataType: DataType): Boolean = dataType match {
    case struct: StructType => struct.forall(field => isOrdered(field.dataType))
    case array: ArrayType => isOrdered(array.elementType)
    case other => !Types.isPacked(other)
  }
}

private final case class OrderKey(child: Expression) extends UnaryExpression with Unevaluable {
  override def dataType: DataType = BinaryType

  override protected def withNewChildInternal(newChild: Expression): Expression = copy(newChild)
}

/** An array of structs, sorted by one of their fields. Ties keep their order. */
final case class SortByField(
    child: Expression,
    ordinal: Int,
    descending: Boolean,
    nullIsGreatest: Boolean)
    extends UnaryExpression
    with Unevaluable {
  override def dataType: DataType = child.dataType

  override protected def withNewChildInternal(newChild: Expression): Expression = copy(newChild)
}
