package io.serac.spark.expressions

import java.math.{BigDecimal, BigInteger}
import java.nio.{ByteBuffer, ByteOrder}

import scala.jdk.CollectionConverters._

import com.google.protobuf.ByteString
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{
  BoundReference, InterpretedUnsafeProjection, UnsafeRow
}
import org.apache.spark.sql.serac.Version
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

import io.serac.proto.Type

/** The types that are native, and their values as plan.proto defines them. */
object Types {

  /** `StringType` equals only the string type with the default binary collation. */
  private val simpleTypes: Map[DataType, Type] = Map[DataType, Type.Kind](
    NullType -> Type.Kind.NULL,
    BooleanType -> Type.Kind.BOOLEAN,
    ByteType -> Type.Kind.BYTE,
    ShortType -> Type.Kind.SHORT,
    IntegerType -> Type.Kind.INT,
    LongType -> Type.Kind.LONG,
    FloatType -> Type.Kind.FLOAT,
    DoubleType -> Type.Kind.DOUBLE,
    DateType -> Type.Kind.DATE,
    TimestampType -> Type.Kind.TIMESTAMP,
    TimestampNTZType -> Type.Kind.TIMESTAMP_NTZ,
    StringType -> Type.Kind.STRING,
    BinaryType -> Type.Kind.BINARY,
    Version.Variant -> Type.Kind.VARIANT
  ).map { case (dataType, kind) => dataType -> Type.newBuilder.setKind(kind).build }

  /** Bounds recursion here and in the engine. */
  private val MaxDepth = 64
  private val MaxFields = 65535

  def isSupported(t: DataType): Boolean = isSupported(t, MaxDepth)

  private def isSupported(t: DataType, depth: Int): Boolean = t match {
    case decimal: DecimalType => decimal.scale >= 0
    case _: YearMonthIntervalType | _: DayTimeIntervalType => true
    case _: StructType | _: ArrayType | _: MapType =>
      val inner = children(t)
      depth > 0 && inner.size <= MaxFields && inner.forall(isSupported(_, depth - 1))
    case _ => simpleTypes.contains(t)
  }

  private[expressions] def require(t: DataType): Unit = if (!isSupported(t)) throw unsupported(t)

  /** Intervals are their months or microseconds. */
  def toProto(t: DataType): Type = {
    def nested(kind: Type.Kind) =
      Type.newBuilder.setKind(kind).addAllChildren(children(t).map(toProto).asJava).build
    t match {
      case _ if !isSupported(t) => throw unsupported(t)
      case decimal: DecimalType =>
        Type.newBuilder
          .setKind(Type.Kind.DECIMAL)
          .setPrecision(decimal.precision)
          .setScale(decimal.scale)
          .build
      case _: YearMonthIntervalType => simpleTypes(IntegerType)
      case _: DayTimeIntervalType => simpleTypes(LongType)
      case _: StructType => nested(Type.Kind.STRUCT)
      case _: ArrayType => nested(Type.Kind.ARRAY)
      case _: MapType => nested(Type.Kind.MAP)
      case _ => simpleTypes(t)
    }
  }

  /** Whether the type's values hold other values. */
  def isPacked(t: DataType): Boolean = t match {
    case _: StructType | _: ArrayType | _: MapType | Version.Variant => true
    case _ => false
  }

  private[expressions] def holdsFloats(t: DataType): Boolean =
    holds(t)(part => part == FloatType || part == DoubleType)

  /** Whether the type, or one within it, meets a condition. */
  def holds(t: DataType)(condition: DataType => Boolean): Boolean =
    condition(t) || children(t).exists(holds(_)(condition))

  private def children(t: DataType): Seq[DataType] = t match {
    case StructType(fields) => fields.toSeq.map(_.dataType)
    case ArrayType(element, _) => Seq(element)
    case MapType(key, value, _) => Seq(key, value)
    case _ => Nil
  }

  /** Encodes one of Catalyst's internal values, which is not null. */
  def encode(value: Any, t: DataType): ByteString = ByteString.copyFrom((value, t) match {
    case _ if isPacked(t) =>
      val field = BoundReference(0, t, nullable = false)
      InterpretedUnsafeProjection.createProjection(Seq(field))(InternalRow(value)).getBinary(0)
    case (boolean: Boolean, _) => Array[Byte](if (boolean) 1 else 0)
    case (string: UTF8String, _) => string.getBytes
    case (bytes: Array[Byte], _) => bytes
    case (decimal: Decimal, decimalType: DecimalType) =>
      val unscaled = decimal.toJavaBigDecimal.setScale(decimalType.scale).unscaledValue
      if (decimalType.precision <= Decimal.MAX_LONG_DIGITS) {
        buffer(8).putLong(unscaled.longValue).array
      } else {
        buffer(16).putLong(unscaled.longValue).putLong(unscaled.shiftRight(64).longValue).array
      }
    case (
          number: Number,
          ByteType | ShortType | IntegerType | DateType | _: YearMonthIntervalType) =>
      buffer(4).putInt(number.intValue).array
    case (number: Number, LongType | TimestampType | TimestampNTZType | _: DayTimeIntervalType) =>
      buffer(8).putLong(number.longValue).array
    case (number: Number, FloatType) => buffer(4).putFloat(number.floatValue).array
    case (number: Number, DoubleType) => buffer(8).putDouble(number.doubleValue).array
    case _ => throw unsupported(t)
  })

  /** The reverse of `encode`. A decimal may have more digits than its type allows. */
  def decode(bytes: Array[Byte], t: DataType): Any = {
    val stored = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN)
    t match {
      case BooleanType => stored.get != 0
      case ByteType => stored.get
      case ShortType => stored.getShort
      case IntegerType | DateType | _: YearMonthIntervalType => stored.getInt
      case LongType | TimestampType | TimestampNTZType | _: DayTimeIntervalType => stored.getLong
      case FloatType => stored.getFloat
      case DoubleType => stored.getDouble
      case StringType => UTF8String.fromBytes(bytes)
      case BinaryType => bytes
      case decimalType: DecimalType =>
        val value = new BigDecimal(new BigInteger(bytes.reverse), decimalType.scale)
        Decimal(value, value.precision.max(decimalType.precision), decimalType.scale)
      case _ if isPacked(t) =>
        val size = 16 + (bytes.length + 7) / 8 * 8 // a variant is not padded, but a row must be
        val whole = buffer(size).putLong(0).putLong(16L << 32 | bytes.length).put(bytes)
        val row = new UnsafeRow(1)
        row.pointTo(whole.array, size)
        row.get(0, t)
      case _ => throw unsupported(t)
    }
  }

  private def buffer(size: Int): ByteBuffer =
    ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN)

  private def unsupported(t: DataType): Unsupported =
    new Unsupported(s"the type ${t.simpleString} is not supported")
}
