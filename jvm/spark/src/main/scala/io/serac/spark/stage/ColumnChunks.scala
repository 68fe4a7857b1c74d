package io.serac.spark.stage

import java.util.Arrays

import org.apache.spark.sql.catalyst.expressions.{BoundReference, UnsafeProjection}
import org.apache.spark.sql.execution.vectorized.{ConstantColumnVector, WritableColumnVector}
import org.apache.spark.sql.types._
import org.apache.spark.sql.vectorized.{ColumnarBatch, ColumnVector}
import org.apache.spark.unsafe.Platform
import org.apache.spark.unsafe.types.UTF8String

import io.serac.spark.expressions.Types

/** Copies Spark's batches into the chunks of a column source: see exec/column_source.h. */
private final class ColumnChunks(types: Array[DataType]) {
  import ColumnChunks._

  private var chunk = new Array[Byte](1 << 16)
  private var size = 0

  /** Spark's own code packs nested values, each into a row of one field. */
  private val packers = Array.tabulate(types.length) { column =>
    if (!Types.isPacked(types(column))) null
    else UnsafeProjection.create(Seq(BoundReference(column, types(column), nullable = true)))
  }

  /** Each chunk lasts until the next. */
  def of(batch: ColumnarBatch): Iterator[Array[Byte]] = cut(batch, 0, batch.numRows)

  private def cut(batch: ColumnarBatch, first: Int, count: Int): Iterator[Array[Byte]] =
    if (count == 0) Iterator.empty
    else if (fill(batch, first, count)) Iterator.single(filled)
    else cut(batch, first, count / 2) ++ cut(batch, first + count / 2, count - count / 2)

  /** The engine copies a chunk at once and ignores what is left over, so the array is reused. */
  private def filled: Array[Byte] = {
    if (size < chunk.length / 2) chunk = Arrays.copyOf(chunk, size + size / 8)
    chunk
  }

  /** Gives up, and returns false, once several rows prove too large for one chunk. */
  private def fill(batch: ColumnarBatch, first: Int, count: Int): Boolean = {
    size = 0
    val header = section(4 + types.length)
    Platform.putInt(chunk, header, count)
    types.indices.forall { column =>
      val vector = batch.column(column)
      val isConstant = vector.isInstanceOf[ConstantColumnVector] || types(column) == NullType
      val rows = new Stretch(first, if (isConstant) 1 else count, count == 1)
      rows.addNulls(vector, types(column))
      val flags = (if (rows.hasNulls) HasNulls else 0) + (if (isConstant) IsConstant else 0)
      Platform.putByte(chunk, header + 4 + column, flags.toByte)
      types(column) match {
        case StringType => rows.addBytes(vector.getUTF8String)
        case BinaryType => rows.addBytes(row => UTF8String.fromBytes(vector.getBinary(row)))
        case t if Types.isPacked(t) =>
          rows.addBytes(row => packers(column)(batch.getRow(row)).getUTF8String(0))
        case t => rows.addNumbers(vector, t)
      }
      rows.fits
    }
  }

  private def reserve(bytes: Int): Long = {
    val start = size
    size = Math.addExact(size, bytes)
    if (size > chunk.length) chunk = Arrays.copyOf(chunk, size + size.min(MaxBytes) / 4)
    Platform.BYTE_ARRAY_OFFSET.toLong + start
  }

  private def pad(): Unit = reserve(-size & 15): Unit

  /** Returns where it starts. The chunk may have moved. */
  private def section(bytes: Int): Long = {
    val start = reserve(bytes)
    pad()
    start
  }

  /** Some consecutive rows of one column. */
  private final class Stretch(first: Int, count: Int, mustFit: Boolean) {
    private val nulls = new Array[Byte](count)
    var hasNulls = false

    def fits: Boolean = mustFit || size <= MaxBytes

    def addNulls(vector: ColumnVector, t: DataType): Unit = {
      val isAllNull = t == NullType
      var i = 0
      while (i < count) {
        if (isAllNull || vector.isNullAt(first + i)) {
          nulls(i) = 1
          hasNulls = true
        }
        i += 1
      }
      if (hasNulls) copy(nulls, Platform.BYTE_ARRAY_OFFSET, 1)
    }

    def addBytes(value: Int => UTF8String): Unit = {
      val sizes = section(4 * count)
      var i = 0
      while (i < count && fits) {
        val bytes = if (nulls(i) == 1) UTF8String.EMPTY_UTF8 else value(first + i)
        val start = reserve(bytes.numBytes)
        bytes.writeToMemory(chunk, start)
        Platform.putInt(chunk, sizes + 4L * i, bytes.numBytes)
        i += 1
      }
      pad()
    }

    def addNumbers(vector: ColumnVector, t: DataType): Unit = {
      val isArray = vector match {
        case writable: WritableColumnVector => !writable.hasDictionary
        case _ => false
      }
      t match {
        case NullType | BooleanType =>
          val start = section(count)
          for (i <- 0 until count) {
            Platform.putBoolean(chunk, start + i, nulls(i) == 0 && vector.getBoolean(first + i))
          }
        case ByteType => addInts(vector.getByte(_).toInt)
        case ShortType => addInts(vector.getShort(_).toInt)
        case IntegerType | DateType | _: YearMonthIntervalType =>
          if (isArray) copy(vector.getInts(first, count), Platform.INT_ARRAY_OFFSET, 4)
          else addInts(vector.getInt)
        case FloatType =>
          if (isArray) copy(vector.getFloats(first, count), Platform.FLOAT_ARRAY_OFFSET, 4)
          else addInts(row => java.lang.Float.floatToRawIntBits(vector.getFloat(row)))
        case DoubleType =>
          if (isArray) copy(vector.getDoubles(first, count), Platform.DOUBLE_ARRAY_OFFSET, 8)
          else addLongs(row => java.lang.Double.doubleToRawLongBits(vector.getDouble(row)))
        case decimal: DecimalType if decimal.precision > Decimal.MAX_LONG_DIGITS =>
          addWideDecimals(vector, decimal)
        case decimal: DecimalType =>
          addLongs(vector.getDecimal(_, decimal.precision, decimal.scale).toUnscaledLong)
        case _ =>
          if (isArray) copy(vector.getLongs(first, count), Platform.LONG_ARRAY_OFFSET, 8)
          else addLongs(vector.getLong)
      }
    }

    private def copy(array: AnyRef, offset: Int, width: Int): Unit = {
      val start = section(width * count)
      Platform.copyMemory(array, offset.toLong, chunk, start, width.toLong * count)
    }

    private def addInts(value: Int => Int): Unit = {
      val start = section(4 * count)
      var i = 0
      while (i < count) {
        Platform.putInt(chunk, start + 4L * i, if (nulls(i) == 1) 0 else value(first + i))
        i += 1
      }
    }

    private def addLongs(value: Int => Long): Unit = {
      val start = section(8 * count)
      var i = 0
      while (i < count) {
        Platform.putLong(chunk, start + 8L * i, if (nulls(i) == 1) 0L else value(first + i))
        i += 1
      }
    }

    private def addWideDecimals(vector: ColumnVector, t: DecimalType): Unit = {
      val start = section(16 * count)
      for (i <- 0 until count) {
        val value =
          if (nulls(i) == 1) Decimal(0) else vector.getDecimal(first + i, t.precision, t.scale)
        val unscaled = value.toJavaBigDecimal.setScale(t.scale).unscaledValue
        Platform.putLong(chunk, start + 16L * i, unscaled.longValue)
        Platform.putLong(chunk, start + 16L * i + 8, unscaled.shiftRight(64).longValue)
      }
    }
  }
}

private object ColumnChunks {
  private val MaxBytes = 8 << 20

  private val HasNulls = 1
  private val IsConstant = 2
}
