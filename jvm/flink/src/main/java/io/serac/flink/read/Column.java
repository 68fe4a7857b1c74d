package io.serac.flink.read;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.serac.core.ArrowArray;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.UUID;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.UUIDUtil;

/**
 * One column of a batch, copied to the heap and never changed. So its rows stay valid however long
 * a job holds them, on any thread, and no mistake in a job can reach freed memory.
 */
final class Column {
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final int DECIMAL_BYTES = 16;

  private final Type type;
  private final int precision; // of decimals
  private final int length;
  private final byte[] validity; // null if no value is null
  private final byte[] values; // for strings, lists and maps, their offsets
  private final MemorySegment[] bytes; // of strings and binaries
  private final Object[] nested;

  Column(NestedField field, ArrowArray array, WiderDecimals decimals) {
    type = field.type();
    precision = type instanceof DecimalType ? decimals.precision(field) : 0;
    length = array.length();
    validity = array.buffer(0, bitmapBytes());
    values = type.isStructType() ? null : array.buffer(1, valueBytes());
    bytes =
        hasBytes()
            ? new MemorySegment[] {MemorySegmentFactory.wrap(array.buffer(2, longAt(length)))}
            : null;
    nested = type.isNestedType() ? NestedValues.of(type, array, this, decimals) : null;
  }

  private long bitmapBytes() {
    return (length + 7L) / Byte.SIZE;
  }

  private boolean hasBytes() {
    return switch (type.typeId()) {
      case STRING, UUID, BINARY, FIXED -> true;
      default -> false;
    };
  }

  private long valueBytes() {
    return switch (type.typeId()) {
      case BOOLEAN -> bitmapBytes();
      case INTEGER, DATE, FLOAT -> (long) Integer.BYTES * length;
      case LONG, TIMESTAMP, DOUBLE -> (long) Long.BYTES * length;
      case DECIMAL -> (long) DECIMAL_BYTES * length;
      case LIST, MAP -> Integer.BYTES * (length + 1L);
      default -> Long.BYTES * (length + 1L);
    };
  }

  boolean isNull(int row) {
    return validity != null && !bit(validity, row);
  }

  private static boolean bit(byte[] bits, int index) {
    return (bits[index >> 3] >> (index & 7) & 1) != 0;
  }

  boolean booleanAt(int row) {
    return bit(values, row);
  }

  int intAt(int row) {
    return (int) INTS.get(values, row * Integer.BYTES);
  }

  long longAt(int row) {
    return (long) LONGS.get(values, row * Long.BYTES);
  }

  StringData stringAt(int row) {
    int start = (int) longAt(row);
    return BinaryStringData.fromAddress(bytes, start, (int) longAt(row + 1) - start);
  }

  byte[] binaryAt(int row) {
    byte[] value =
        Arrays.copyOfRange(bytes[0].getArray(), (int) longAt(row), (int) longAt(row + 1));
    return type.typeId() == Type.TypeID.UUID
        ? UUIDUtil.convert(UUID.fromString(new String(value, US_ASCII)))
        : value;
  }

  DecimalData decimalAt(int row) {
    int scale = ((DecimalType) type).scale();
    long low = longAt(2 * row);
    if (DecimalData.isCompact(precision)) {
      return DecimalData.fromUnscaledLong(low, precision, scale);
    }
    byte[] unscaled =
        ByteBuffer.allocate(DECIMAL_BYTES).putLong(longAt(2 * row + 1)).putLong(low).array();
    BigDecimal value = new BigDecimal(new BigInteger(unscaled), scale);
    return DecimalData.fromBigDecimal(value, precision, scale);
  }

  TimestampData timestampAt(int row) {
    long micros = longAt(row);
    return TimestampData.fromEpochMillis(
        Math.floorDiv(micros, 1000), Math.floorMod(micros, 1000) * 1000);
  }

  /** A value as a GenericRowData holds it, which does not refer to the batch. */
  Object get(int row) {
    if (isNull(row)) {
      return null;
    }
    return switch (type.typeId()) {
      case BOOLEAN -> booleanAt(row);
      case INTEGER, DATE -> intAt(row);
      case LONG -> longAt(row);
      case FLOAT -> Float.intBitsToFloat(intAt(row));
      case DOUBLE -> Double.longBitsToDouble(longAt(row));
      case DECIMAL -> decimalAt(row);
      case TIMESTAMP -> timestampAt(row);
      case STRING -> StringData.fromBytes(binaryAt(row));
      case UUID, BINARY, FIXED -> binaryAt(row);
      default -> nested[row];
    };
  }
}
