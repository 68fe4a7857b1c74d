package io.serac.spark.stage

import java.math.{BigDecimal => JavaDecimal, BigInteger}
import java.nio.ByteBuffer

import org.apache.spark.sql.types.{DataType, Decimal, NullType}
import org.apache.spark.sql.vectorized.{ColumnarArray, ColumnarBatch, ColumnarMap, ColumnVector}
import org.apache.spark.unsafe.Platform
import org.apache.spark.unsafe.types.UTF8String

/** Reads an ArrowArray that the engine exported, in place. The layouts are those of arrow.h. */
private final class ArrowColumn(dataType: DataType, array: Long) extends ColumnVector(dataType) {
  import ArrowColumn._

  private val allNull = dataType == NullType
  private val nullCount = long(array + NullCountOffset).toInt
  private val validity = buffer(0)
  private val values = buffer(1)
  private val bytes = buffer(2)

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

  override def getArray(row: Int): ColumnarArray = flatOnly
  override def getMap(row: Int): ColumnarMap = flatOnly
  override def getChild(ordinal: Int): ColumnVector = flatOnly
  override def close(): Unit = ()

  private def flatOnly: Nothing = throw new UnsupportedOperationException(s"$dataType is flat")
}

private object ArrowColumn {
  // Offsets in struct ArrowArray, whose first field is the length.
  private val NullCountOffset = 8
  private val BufferCountOffset = 24
  private val BuffersOffset = 40
  private val ChildrenOffset = 48

  private def long(address: Long): Long = Platform.getLong(null, address)

  /** Views a struct array. */
  def batch(array: Long, types: Array[DataType]): ColumnarBatch = {
    val children = long(array + ChildrenOffset)
    val columns = Array.tabulate[ColumnVector](types.length) { index =>
      new ArrowColumn(types(index), long(children + 8L * index))
    }
    new ColumnarBatch(columns, long(array).toInt)
  }
}
