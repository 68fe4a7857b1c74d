package io.serac.spark.cache

import java.math.{BigDecimal => JavaDecimal, BigInteger}
import java.nio.{ByteBuffer, ByteOrder}

import net.jpountz.lz4.LZ4Factory
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter
import org.apache.spark.sql.types._

import io.serac.spark.expressions.Types

/**
 * Decodes a block of one column, as exec/shuffle/block.h lays it out. It lets Spark read a cached
 * table in a process that must not, or cannot, use the engine.
 */
private final class BlockColumn(block: Array[Byte], kind: DataType) {
  import BlockColumn._

  private val input = ByteBuffer.wrap(block).order(ByteOrder.LITTLE_ENDIAN).position(4)
  private val rowCount = input.getInt()
  private val flags = input.get()
  private val nulls = if (has(SomeNull)) bits(rowCount, 1) else null
  private val presentCount = rowCount - (if (nulls == null) 0 else nulls.count(_ == 1))
  private val valueCount =
    if (has(Dictionary)) number().toInt else if (has(Constant)) 1 else presentCount

  private val isBytes = kind == StringType || kind == BinaryType || Types.isPacked(kind)
  private val wideDecimal = kind match {
    case decimal: DecimalType if decimal.precision > Decimal.MAX_LONG_DIGITS => decimal
    case _ => null
  }

  /** An unsafe row has zeros above a narrow value. */
  private val mask = if (isBytes || kind.defaultSize >= 8) -1L else (1L << 8 * kind.defaultSize) - 1

  /** Numbers as their bits, the low halves of wide decimals, or the sizes of runs of bytes. */
  private val values = kind match {
    case _ if has(AllNull) => Array.emptyLongArray
    case FloatType | DoubleType => reals(payload(kind.defaultSize * valueCount))
    case _ => integers(valueCount)
  }
  private val highHalves = if (has(Wide)) integers(valueCount) else null
  private val starts = if (isBytes) runningSums(values) else null
  private val bytes = if (isBytes && !has(AllNull)) payload(starts.last) else null

  /** Each row's place among the values, or -1 for a null. */
  private val places = {
    val indices = if (has(Dictionary)) integers(presentCount) else null
    val result = new Array[Int](rowCount)
    var present = 0
    for (row <- 0 until rowCount) {
      if (has(AllNull) || nulls != null && nulls(row) == 1) result(row) = -1
      else {
        result(row) = if (indices != null) indices(present).toInt else present.min(valueCount - 1)
        present += 1
      }
    }
    result
  }

  def write(row: Int, writer: UnsafeRowWriter, field: Int): Unit = {
    val place = places(row)
    if (wideDecimal != null) {
      val value = if (place < 0) null else decimal(place)
      writer.write(field, value, wideDecimal.precision, wideDecimal.scale)
    } else if (place < 0) writer.setNullAt(field)
    else if (isBytes)
      writer.write(field, bytes.array, bytes.position() + starts(place), size(place))
    else writer.write(field, values(place) & mask)
  }

  private def size(place: Int): Int = values(place).toInt

  private def decimal(place: Int): Decimal = {
    val high = if (highHalves == null) values(place) >> 63 else highHalves(place)
    val unscaled =
      new BigInteger(ByteBuffer.allocate(16).putLong(high).putLong(values(place)).array)
    Decimal(new JavaDecimal(unscaled, wideDecimal.scale), wideDecimal.precision, wideDecimal.scale)
  }

  private def has(flag: Int): Boolean = (flags & flag) != 0

  private def number(): Long = {
    val byte = input.get()
    if (byte >= 0) byte.toLong else byte & 0x7f | number() << 7
  }

  private def zigzag(): Long = {
    val folded = number()
    folded >>> 1 ^ -(folded & 1)
  }

  private def bits(count: Int, width: Int): Array[Long] = {
    val result = new Array[Long](count)
    var held = 0L
    var heldBits = 0
    for (i <- 0 until count) {
      while (heldBits < width) {
        held |= (input.get() & 0xffL) << heldBits
        heldBits += 8
      }
      result(i) = held & (1L << width) - 1
      held >>>= width
      heldBits -= width
    }
    result
  }

  private def integers(count: Int): Array[Long] = {
    val tag = input.get()
    val (width, skipped) = (tag & 0x7f, if (tag < 0) 1 else 0)
    val base = zigzag()
    val result = new Array[Long](count)
    if (skipped == 1) result(0) = zigzag()
    val low = bits(count - skipped, width.min(32))
    val high = if (width > 32) bits(count - skipped, width - 32) else null
    for (i <- 0 until count - skipped) {
      val term = base + low(i) + (if (high == null) 0L else high(i) << 32)
      result(i + skipped) = if (skipped == 1) result(i) + term else term
    }
    result
  }

  private def reals(stored: ByteBuffer): Array[Long] = {
    val result = new Array[Long](valueCount)
    for (i <- 0 until valueCount) {
      result(i) = if (kind == FloatType) stored.getInt().toLong else stored.getLong()
    }
    result
  }

  private def payload(size: Int): ByteBuffer = {
    val compressedSize = number().toInt
    val start = input.position()
    input.position(start + (if (compressedSize == 0) size else compressedSize))
    val result =
      if (compressedSize == 0) ByteBuffer.wrap(block, start, size)
      else ByteBuffer.wrap(Lz4.decompress(block, start, compressedSize, size))
    result.order(ByteOrder.LITTLE_ENDIAN)
  }
}

private object BlockColumn {
  private val AllNull = 1
  private val SomeNull = 2
  private val Constant = 4
  private val Dictionary = 8
  private val Wide = 16

  private val Lz4 = LZ4Factory.fastestInstance().safeDecompressor()

  private def runningSums(sizes: Array[Long]): Array[Int] = {
    val sums = new Array[Int](sizes.length + 1)
    for (i <- 0 until sizes.length) sums(i + 1) = sums(i) + sizes(i).toInt
    sums
  }
}
