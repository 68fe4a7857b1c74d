package io.serac.spark.expressions

import java.math.{BigDecimal, BigInteger}
import java.nio.ByteBuffer

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.Platform
import org.apache.spark.unsafe.types.UTF8String

/** The arguments of one of a request's rows, read in place. They last as long as the request. */
private final class ArgumentRow(types: Array[DataType]) extends BaseGenericInternalRow {
  private val values = new Array[Long](types.length)
  private val nulls = new Array[Long](types.length)
  var row: Int = 0

  def start(request: HostRequest): Unit = for (field <- types.indices) {
    values(field) = request.argumentValues(field)
    nulls(field) = request.argumentNulls(field)
  }

  override def numFields: Int = types.length

  override def isNullAt(field: Int): Boolean =
    nulls(field) != 0L && Platform.getByte(null, nulls(field) + row) != 0

  override def getBoolean(field: Int): Boolean = Platform.getByte(null, values(field) + row) != 0
  override def getByte(field: Int): Byte = getInt(field).toByte
  override def getShort(field: Int): Short = getInt(field).toShort
  override def getInt(field: Int): Int = Platform.getInt(null, values(field) + 4L * row)
  override def getLong(field: Int): Long = Platform.getLong(null, values(field) + 8L * row)
  override def getFloat(field: Int): Float = Platform.getFloat(null, values(field) + 4L * row)
  override def getDouble(field: Int): Double = Platform.getDouble(null, values(field) + 8L * row)

  override def getUTF8String(field: Int): UTF8String =
    if (isNullAt(field)) null else UTF8String.fromAddress(null, address(field), size(field))

  private def view(field: Int) = values(field) + 16L * row
  private def size(field: Int) = Platform.getInt(null, view(field))

  /** A string view holds up to 12 bytes itself. */
  private def address(field: Int) =
    if (size(field) <= 12) view(field) + 4 else Platform.getLong(null, view(field) + 8)

  override protected def genericGet(field: Int): Any = types(field) match {
    case _ if isNullAt(field) => null
    case _: ArrayType =>
      val array = new UnsafeArrayData
      array.pointTo(null, address(field), size(field))
      array
    case struct: StructType =>
      val fields = new UnsafeRow(struct.length)
      fields.pointTo(null, address(field), size(field))
      fields
    case _: MapType =>
      val map = new UnsafeMapData
      map.pointTo(null, address(field), size(field))
      map
    case decimal: DecimalType => decimalAt(field, decimal)
    case _: StringType => getUTF8String(field)
    case BooleanType => getBoolean(field)
    case ByteType => getByte(field)
    case ShortType => getShort(field)
    case IntegerType | DateType | _: YearMonthIntervalType => getInt(field)
    case LongType | TimestampType | TimestampNTZType | _: DayTimeIntervalType => getLong(field)
    case FloatType => getFloat(field)
    case DoubleType => getDouble(field)
    case NullType => null
    case bytes => Types.decode(getUTF8String(field).getBytes, bytes)
  }

  private def decimalAt(field: Int, decimal: DecimalType) =
    if (decimal.precision <= Decimal.MAX_LONG_DIGITS) {
      Decimal.createUnsafe(getLong(field), decimal.precision, decimal.scale)
    } else {
      val (low, high) =
        (Platform.getLong(null, view(field)), Platform.getLong(null, view(field) + 8))
      val unscaled = new BigInteger(ByteBuffer.allocate(16).putLong(high).putLong(low).array)
      Decimal(new BigDecimal(unscaled, decimal.scale), decimal.precision, decimal.scale)
    }

  override def setNullAt(field: Int): Unit = throw new UnsupportedOperationException
  override def update(field: Int, value: Any): Unit = throw new UnsupportedOperationException
}
