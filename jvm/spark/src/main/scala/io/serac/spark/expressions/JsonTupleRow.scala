package io.serac.spark.expressions

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Expression, GetStructField, JsonTuple}
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.types.StructType

/** The one row that `json_tuple` generates, as a struct. Its children are the generator's. */
final case class JsonTupleRow(children: Seq[Expression]) extends Expression with CodegenFallback {
  @transient private lazy val generator = JsonTuple(children)

  override def dataType: StructType = generator.elementSchema
  override def nullable: Boolean = true
  override def prettyName: String = "json_tuple"

  override def eval(input: InternalRow): Any = Seq(input).flatMap(generator.eval(_)).head

  def fields: Seq[Expression] = dataType.indices.map(GetStructField(this, _))

  override protected def withNewChildrenInternal(newChildren: IndexedSeq[Expression]): Expression =
    copy(children = newChildren)
}
