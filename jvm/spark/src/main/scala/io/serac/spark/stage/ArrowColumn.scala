package io.serac.spark.stage

import java.math.{BigDecimal => JavaDecimal, BigInteger}
import java.nio.ByteBuffer

import org.apache.spark.sql.serac.Version
import org.apache.spark.sql.types._
import org.apache.spark.sql.vectorized.{ColumnarArray, ColumnarBatch, ColumnarMap, ColumnVector}
import org.apache.spark.unsafe.Platform
import org.apache.spark.unsafe.types.UTF8String

/** Reads an ArrowArray that the engine exported, in place. The layouts are those of arrow.h. */
private final class ArrowColumn(kind: DataType, array: Long) extends ColumnVector(kind) {
  import ArrowColumn._

  val rowCount: Int = long(array).toInt
  private val allNull = kind == NullType
  private val nullCount = long(array + NullCountOffset).toInt
  val validity: Long = buffer(0)
  val values: Long = buffer(1)
  val bytes: Long = buffer(2)
  val children: Array[ArrowColumn] = columns(array, childTypes(kind))

  private def buffer(index: Int): Long =
    if (index < long(array + BufferCountOffset)) long(long(array + BuffersOffset) + 8L * index)
    else 0L

  private def bit(bits: Long, row: Int): Boolean =
    (Platform.getByte(null, bits + (row >> 3)) >> (row & 7) & 1) != 0

  override def hasNull: Boolean = allNull || nullCount != 0
  override def numNulls: Int = nullCount
  override def isNullAt(row: Int): Boolean = allNull || (validity != 0L && !bit(validity, row))

  override def getBoolean(row: Int): Boolean = bit(values, row)
  override def getByte(row: Int): Byte = Platform.getByte(null, values + row)
  override def getShort(row: Int): Short = Platform.getShort(null, values + 2L * row)
  override def getInt(row: Int): Int = Platform.getInt(null, values + 4L * row)
  override def getLong(row: Int): Long = long(values + 8L * row)
  override def getFloat(row: Int): Float = Platform.getFloat(null, values + 4L * row)
  override def getDouble(row: Int): Double = Platform.getDouble(null, values + 8L * row)

  override def getDecimal(row: Int, precision: Int, scale: Int): Decimal = {
    val low = long(values + 16L * row)
    val high = long(values + 16L * row + 8)
    if (isNullAt(row)) null
    else if (precision <= Decimal.MAX_LONG_DIGITS) Decimal.createUnsafe(low, precision, scale)
    else {
      val unscaled = new BigInteger(ByteBuffer.allocate(16).putLong(high).putLong(low).array())
      Decimal(new JavaDecimal(unscaled, scale), precision, scale)
    }
  }

  override def getUTF8String(row: Int): UTF8String =
    if (isNullAt(row)) null
    else UTF8String.fromAddress(null, bytes + getLong(row), (getLong(row + 1) - getLong(row)).toInt)

  override def getBinary(row: Int): Array[Byte] =
    if (isNullAt(row)) null else getUTF8String(row).getBytes

  override def getArray(row: Int): ColumnarArray =
    if (isNullAt(row)) null else new ColumnarArray(children(0), getInt(row), length(row))

  override def getMap(row: Int): ColumnarMap =
    if (isNullAt(row)) null
    else new ColumnarMap(children(0).getChild(0), children(0).getChild(1), getInt(row), length(row))

  override def getChild(ordinal: Int): ColumnVector = children(ordinal)
  override def close(): Unit = ()

  private def length(row: Int): Int = getInt(row + 1) - getInt(row)
}

private object ArrowColumn {
  // Offsets in struct ArrowArray, whose first field is the length.
  private val NullCountOffset = 8
  private val BufferCountOffset = 24
  private val BuffersOffset = 40
  private val ChildrenOffset = 48

  private def long(address: Long): Long = Platform.getLong(null, address)

  private def childTypes(parent: DataType): Array[DataType] = parent match {
    case StructType(fields) => fields.map(_.dataType)
    case ArrayType(element, _) => Array(element)
    case MapType(key, value, _) => Array(new StructType().add("key", key).add("value", value))
    case Version.Variant => Array(BinaryType, BinaryType)
    case _ => Array.empty
  }

  private def columns(parent: Long, types: Array[DataType]): Array[ArrowColumn] =
    Array.tabulate(types.length) { index =>
      new ArrowColumn(types(index), long(long(parent + ChildrenOffset) + 8L * index))
    }

  /** Views a struct array. */
  def batch(array: Long, types: Array[DataType]): ColumnarBatch =
    new ColumnarBatch(columns(array, types).toArray[ColumnVector], long(array).toInt)
}
