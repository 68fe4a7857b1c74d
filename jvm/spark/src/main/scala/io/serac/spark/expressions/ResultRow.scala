package io.serac.spark.expressions

import java.nio.{ByteBuffer, ByteOrder}
import java.util.Arrays

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.Platform
import org.apache.spark.unsafe.types.UTF8String

/** Setting this row's one field writes the result of one of a request's rows, in place. */
private final class ResultRow(dataType: DataType) extends BaseGenericInternalRow {
  import ResultRow._

  private var values, nulls, room, roomBytes, usedRoom = 0L
  private var reply: Array[Byte] = _
  private var replyBytes = 0
  var row: Int = 0

  private lazy val pack = UnsafeProjection.create(Array(dataType))

  def start(request: HostRequest): Unit = {
    values = request.values
    nulls = request.nulls
    room = request.room
    roomBytes = request.roomBytes
    usedRoom = 0
    row = 0
    reply = new Array[Byte](HeaderBytes)
    replyBytes = HeaderBytes
  }

  /** Large results go back in turns, so that the engine can take fewer rows at a time. */
  def isFull: Boolean = replyBytes > FullReplyBytes

  /** The reply that says that the rows before this one are done. */
  def finish(hasFailed: Boolean): Array[Byte] = {
    val whole = Arrays.copyOf(reply, replyBytes)
    ByteBuffer.wrap(whole).order(ByteOrder.nativeOrder).putInt(row).putInt(if (hasFailed) 1 else 0)
    reply = null
    whole
  }

  override def numFields: Int = 1

  // Expressions are hashed and printed, and this row is part of one.
  override def equals(other: Any): Boolean = other.asInstanceOf[AnyRef] eq this
  override def hashCode: Int = System.identityHashCode(this)
  override def toString: String = "result"

  override protected def genericGet(field: Int): Any = throw new UnsupportedOperationException

  override def setNullAt(field: Int): Unit = Platform.putByte(null, nulls + row, 1)
  override def setBoolean(field: Int, is: Boolean): Unit =
    Platform.putBoolean(null, values + row, is)
  override def setByte(field: Int, value: Byte): Unit = setInt(field, value.toInt)
  override def setShort(field: Int, value: Short): Unit = setInt(field, value.toInt)
  override def setInt(field: Int, value: Int): Unit =
    Platform.putInt(null, values + 4L * row, value)

  override def setLong(field: Int, value: Long): Unit =
    Platform.putLong(null, values + 8L * row, value)

  override def setFloat(field: Int, value: Float): Unit =
    Platform.putFloat(null, values + 4L * row, value)

  override def setDouble(field: Int, value: Double): Unit =
    Platform.putDouble(null, values + 8L * row, value)

  override def update(field: Int, value: Any): Unit = value match {
    case text: UTF8String => append(text.getBaseObject, text.getBaseOffset, text.numBytes)
    case bytes: Array[Byte] => append(bytes, Platform.BYTE_ARRAY_OFFSET.toLong, bytes.length)
    case array: UnsafeArrayData =>
      append(array.getBaseObject, array.getBaseOffset, array.getSizeInBytes)
    case decimal: Decimal => putDecimal(decimal.clone(), dataType.asInstanceOf[DecimalType])
    case null => setNullAt(field)
    case _ if Types.isPacked(dataType) => update(field, pack(InternalRow(value)).getUTF8String(0))
    case _ => InternalRow.getWriter(field, dataType)(this, value)
  }

  /** As in an unsafe row, one that does not fit its type is null. */
  private def putDecimal(value: Decimal, decimal: DecimalType): Unit =
    if (!value.changePrecision(decimal.precision, decimal.scale)) setNullAt(0)
    else if (decimal.precision <= Decimal.MAX_LONG_DIGITS) setLong(0, value.toUnscaledLong)
    else {
      val unscaled = value.toJavaBigDecimal.unscaledValue
      Platform.putLong(null, values + 16L * row, unscaled.longValue)
      Platform.putLong(null, values + 16L * row + 8, unscaled.shiftRight(64).longValue)
    }

  private def append(base: AnyRef, offset: Long, size: Int): Unit = {
    val padded = (size + 7L) & ~7L
    if (usedRoom + padded <= roomBytes) {
      Platform.copyMemory(base, offset, null, room + usedRoom, size.toLong)
      setLong(0, usedRoom << 32 | size.toLong)
      usedRoom += padded
    } else {
      val end = Math.toIntExact(replyBytes + padded)
      if (end > reply.length) reply = Arrays.copyOf(reply, math.max(end, 2 * reply.length))
      val place = Platform.BYTE_ARRAY_OFFSET.toLong + replyBytes
      Platform.copyMemory(base, offset, reply, place, size.toLong)
      setLong(0, (roomBytes + replyBytes - HeaderBytes) << 32 | size.toLong)
      replyBytes = end
    }
  }
}

private object ResultRow {
  private val HeaderBytes = 8
  private val FullReplyBytes = 4 << 20
}
