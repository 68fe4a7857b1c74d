package io.serac.spark.stage

import java.math.{BigDecimal => JavaDecimal, BigInteger}
import java.nio.ByteOrder

import scala.collection.compat._
import scala.jdk.CollectionConverters._

import org.apache.parquet.example.data.Group
import org.apache.parquet.schema.{GroupType, PrimitiveType, Type}
import org.apache.parquet.schema.LogicalTypeAnnotation._
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName._
import org.apache.parquet.schema.Type.Repetition.REPEATED
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters
import org.apache.spark.sql.catalyst.util.{ArrayData, DateTimeUtils}
import org.apache.spark.sql.types._

import io.serac.proto
import io.serac.spark.expressions.Types

/** A Parquet field in its natural type, and how to take its value from parquet-java's parent. */
private final case class SampleColumn(
    field: Type,
    dataType: DataType,
    children: Seq[SampleColumn],
    read: Group => Any) {

  def message: proto.Field = proto.Field.newBuilder
    .setFieldId(Option(field.getId).fold(0)(_.intValue))
    .setName(field.getName)
    .addMappedNames(field.getName)
    .setType(Types.toProto(dataType))
    .addAllChildren(children.map(_.message).asJava)
    .build
}

/** Values are sequences, boxed numbers, and text for floating-point numbers. */
private object SampleColumn {
  private final case class Value(
      dataType: DataType,
      read: (Group, Int) => Any,
      children: Seq[SampleColumn] = Nil)

  def of(field: Type): SampleColumn =
    if (field.isRepetition(REPEATED)) {
      val element = value(field)
      val child = SampleColumn(field, element.dataType, element.children, identity)
      SampleColumn(field, ArrayType(element.dataType), Seq(child), all(field, element, _))
    } else {
      val one = value(field)
      SampleColumn(field, one.dataType, one.children, all(field, one, _).headOption.orNull)
    }

  /** The engine's value, in the same form. */
  def valueAt(from: SpecializedGetters, index: Int, dataType: DataType): Any = {
    def items(array: ArrayData, of: DataType) =
      Seq.tabulate(array.numElements())(valueAt(array, _, of))
    dataType match {
      case _ if from.isNullAt(index) => null
      case StructType(fields) =>
        val struct = from.getStruct(index, fields.length)
        fields.indices.map(i => valueAt(struct, i, fields(i).dataType))
      case ArrayType(element, _) => items(from.getArray(index), element)
      case MapType(key, item, _) =>
        val map = from.getMap(index)
        items(map.keyArray(), key).lazyZip(items(map.valueArray(), item)).map(Seq(_, _))
      case decimal: DecimalType =>
        from.getDecimal(index, decimal.precision, decimal.scale).toJavaBigDecimal
      case BinaryType => from.getBinary(index).toSeq
      case FloatType => from.getFloat(index).toString
      case DoubleType => from.getDouble(index).toString
      case _ => from.get(index, dataType)
    }
  }

  private def all(field: Type, value: Value, parent: Group): Seq[Any] =
    Seq.tabulate(parent.getFieldRepetitionCount(field.getName))(value.read(parent, _))

  private def value(field: Type): Value =
    if (field.isPrimitive) primitive(field.asPrimitiveType) else group(field.asGroupType)

  private def group(field: GroupType): Value = {
    val children = field.getFields.asScala.toSeq.map(of)
    def inside(read: Group => Any) =
      (parent: Group, index: Int) => read(parent.getGroup(field.getName, index))
    def entries(group: Group) = children.head.read(group).asInstanceOf[Seq[Seq[Any]]]
    lazy val parts = children.head.children.head.children
    field.getLogicalTypeAnnotation match {
      case _: MapLogicalTypeAnnotation if parts.size == 2 =>
        Value(MapType(parts.head.dataType, parts(1).dataType), inside(entries), parts)
      case _: ListLogicalTypeAnnotation | _: MapLogicalTypeAnnotation =>
        if (parts.size == 1 && children.head.field.getName != "array") {
          Value(ArrayType(parts.head.dataType), inside(entries(_).map(_.head)), parts)
        } else {
          Value(children.head.dataType, inside(children.head.read), children.head.children)
        }
      case _ =>
        val struct = StructType(children.map(c => StructField(c.field.getName, c.dataType)))
        Value(struct, inside(group => children.map(_.read(group))), children)
    }
  }

  private def primitive(field: PrimitiveType): Value = {
    val name = field.getName
    (field.getLogicalTypeAnnotation, field.getPrimitiveTypeName) match {
      case (decimal: DecimalLogicalTypeAnnotation, physical) =>
        def unscaled(parent: Group, index: Int) = physical match {
          case INT32 | INT64 =>
            new BigInteger(parent.getValueToString(parent.getType.getFieldIndex(name), index))
          case _ => new BigInteger(parent.getBinary(name, index).getBytes)
        }
        Value(
          DecimalType(decimal.getPrecision, decimal.getScale),
          (parent, index) => new JavaDecimal(unscaled(parent, index), decimal.getScale))
      case (_: Float16LogicalTypeAnnotation, _) =>
        val text = field.stringifier
        Value(FloatType, (parent, index) => text.stringify(parent.getBinary(name, index)))
      case (_, BOOLEAN) => Value(BooleanType, _.getBoolean(name, _))
      case (_, INT32) => Value(IntegerType, _.getInteger(name, _))
      case (_, INT64) => Value(LongType, _.getLong(name, _))
      case (_, FLOAT) => Value(FloatType, _.getFloat(name, _).toString)
      case (_, DOUBLE) => Value(DoubleType, _.getDouble(name, _).toString)
      case (_, INT96) =>
        Value(
          TimestampType,
          { (parent, index) =>
            val bytes = parent.getInt96(name, index).toByteBuffer.order(ByteOrder.LITTLE_ENDIAN)
            val nanoseconds = bytes.getLong
            DateTimeUtils.fromJulianDay(bytes.getInt, nanoseconds)
          }
        )
      case _ => Value(BinaryType, _.getBinary(name, _).getBytes.toSeq)
    }
  }
}
