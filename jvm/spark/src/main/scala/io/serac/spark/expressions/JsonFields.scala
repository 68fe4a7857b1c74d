package io.serac.spark.expressions

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.types.{DataType, StructType}

/** A `from_json` or `parse_json`, of whose outermost fields only those with `names` are read. */
final case class JsonFields(child: Expression, names: Seq[String])
    extends UnaryExpression
    with CodegenFallback {
  override def dataType: DataType = child.dataType
  override def nullable: Boolean = child.nullable
  override def prettyName: String = child.prettyName
  override def eval(input: InternalRow): Any = child.eval(input)

  override protected def withNewChildInternal(other: Expression): Expression = copy(child = other)
}

object JsonFields {

  /** A column, and the field that is read of it. With no name, the whole is. */
  type Use = (Int, Option[String])

  /** What an expression, which may be bound, reads of its input. */
  def usesIn(e: Expression, input: AttributeSeq): Seq[Use] = {
    def ordinal(value: Expression) = Some(value).collect {
      case column: Attribute => input.indexOf(column.exprId)
      case column: BoundReference => column.ordinal
    }
    val read = e match {
      case field: GetStructField => Some(Seq(field.childSchema(field.ordinal).name))
      case JsonFields(_, names) => Some(names)
      case _: IsNull | _: IsNotNull => Some(Nil)
      case _ => VersionFunctions.variantField(e).map(Seq(_))
    }
    (read, e.children.headOption.flatMap(ordinal)) match {
      case (Some(names), Some(owner)) => names.map(owner -> Some(_))
      case _ => ordinal(e).map(_ -> None).toList ++ e.children.flatMap(usesIn(_, input))
    }
  }

  /** A column's definition, which leaves out the fields that have no use if it parses JSON. */
  def narrowed(definition: Expression, column: Int, uses: Seq[Use]): Expression = {
    val parsing = definition match {
      case JsonFields(whole, _) => Some(whole)
      case whole: JsonToStructs if whole.dataType.isInstanceOf[StructType] => Some(whole)
      case other => Some(other).filter(VersionFunctions.parsesVariant)
    }
    lazy val names = uses.collect { case (`column`, name) => name }.distinct
    parsing.filter(whole => !names.contains(None) && Functions.isNative(whole))
      .fold(definition)(JsonFields(_, names.flatten.sorted))
  }
}
