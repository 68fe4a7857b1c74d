package io.serac.flink.write;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.serac.flink.runtime.EngineRun;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.util.UUIDUtil;

/** Gathers rows into a chunk for the engine's row source, laid out as its packed.h says. */
final class RowChunk {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long LOW_HALF = 0xffffffffL;

  /** Under half of G1's smallest region, so that a chunk is an ordinary young object. */
  private static final int FULL_BYTES = 448 << 10;

  private final Shape shape;
  private final int operationSlots;
  private byte[] bytes = new byte[0]; // zero from `size` on
  private int size;
  private int rowCount;

  /** With operations, each row gets one more column. */
  RowChunk(Shape shape, boolean hasOperations) {
    this.shape = shape;
    operationSlots = hasOperations ? 1 : 0;
  }

  /** Copies a row. */
  void add(RowData row, int operation) {
    int header = extend(Long.BYTES);
    int slots = putStruct(row, shape, operationSlots);
    if (operationSlots > 0) {
      set(slots + Long.BYTES * shape.children.length, operation);
    }
    set(header, size - header - Long.BYTES);
    rowCount++;
  }

  boolean isEmpty() {
    return rowCount == 0;
  }

  boolean isFull() {
    return rowCount == EngineRun.BATCH_ROWS || size >= FULL_BYTES;
  }

  /** Returns the chunk, and starts another. */
  byte[] take() {
    byte[] chunk = Arrays.copyOf(bytes, size);
    Arrays.fill(bytes, 0, size, (byte) 0);
    size = 0;
    rowCount = 0;
    return chunk;
  }

  /** Returns where the slots start. Common types are read without boxing. */
  private int putStruct(RowData row, Shape struct, int extraSlots) {
    int count = struct.children.length + extraSlots;
    int start = extend(bitmapBytes(count));
    int slots = extend(Long.BYTES * count);
    for (int i = 0; i < struct.children.length; i++) {
      Shape field = struct.children[i];
      if (row.isNullAt(i)) {
        setBit(start, i);
        continue;
      }
      long slot =
          switch (field.kind) {
            case BOOLEAN -> row.getBoolean(i) ? 1 : 0;
            case INT -> row.getInt(i) & LOW_HALF;
            case LONG -> row.getLong(i);
            case DOUBLE -> Double.doubleToLongBits(row.getDouble(i));
            case TIMESTAMP -> micros(row.getTimestamp(i, field.precision));
            case DECIMAL ->
                checked(row.getDecimal(i, field.precision, field.scale), field).toUnscaledLong();
            case STRING -> putString(row.getString(i), start);
            default -> slot(field.fromRow.getFieldOrNull(row), field, start);
          };
      set(slots + Long.BYTES * i, slot);
    }
    return slots;
  }

  private void putArray(ArrayData array, Shape element) {
    int length = array.size();
    int width = element.kind.slotBytes;
    int start = extend(Long.BYTES + bitmapBytes(length));
    int slots = extend(Math.multiplyExact(width, length));
    set(start, length);
    for (int i = 0; i < length; i++) {
      if (array.isNullAt(i)) {
        setBit(start + Long.BYTES, i);
        continue;
      }
      long slot = slot(element.fromArray.getElementOrNull(array, i), element, start);
      for (int part = 0; part < width; part++) {
        bytes[slots + width * i + part] = (byte) (slot >> Byte.SIZE * part);
      }
    }
  }

  /** What goes in a value's slot. A long value is appended, and located from its parent's start. */
  private long slot(Object value, Shape type, int parent) {
    return switch (type.kind) {
      case BOOLEAN -> (Boolean) value ? 1 : 0;
      case BYTE, SHORT, INT -> ((Number) value).intValue() & LOW_HALF;
      case LONG -> (Long) value;
      case FLOAT -> Float.floatToIntBits((Float) value) & LOW_HALF;
      case DOUBLE -> Double.doubleToLongBits((Double) value);
      case TIMESTAMP -> micros((TimestampData) value);
      case DECIMAL -> checked((DecimalData) value, type).toUnscaledLong();
      case WIDE_DECIMAL -> putBytes(checked((DecimalData) value, type).toUnscaledBytes(), parent);
      case STRING -> putString((StringData) value, parent);
      case BINARY -> putBytes((byte[]) value, parent);
      case UUID -> putBytes(UUIDUtil.convert((byte[]) value).toString().getBytes(US_ASCII), parent);
      case STRUCT, LIST, MAP -> putNested(value, type, parent);
    };
  }

  private long putNested(Object value, Shape type, int parent) {
    int start = size;
    if (type.kind == Shape.Kind.STRUCT) {
      putStruct((RowData) value, type, 0);
    } else if (type.kind == Shape.Kind.LIST) {
      putArray((ArrayData) value, type.children[0]);
    } else {
      extend(Long.BYTES);
      putArray(((MapData) value).keyArray(), type.children[0]);
      set(start, size - start - Long.BYTES);
      putArray(((MapData) value).valueArray(), type.children[1]);
    }
    return place(start - parent, size - start);
  }

  private long putString(StringData value, int parent) {
    if (!(value instanceof BinaryStringData text)) {
      return putBytes(value.toBytes(), parent);
    }
    int length = text.getSizeInBytes();
    int start = extend(length);
    BinarySegmentUtils.copyToBytes(text.getSegments(), text.getOffset(), bytes, start, length);
    return place(start - parent, length);
  }

  private long putBytes(byte[] value, int parent) {
    int start = extend(value.length);
    System.arraycopy(value, 0, bytes, start, value.length);
    return place(start - parent, value.length);
  }

  private static long place(int offset, int length) {
    return (long) offset << Integer.SIZE | length;
  }

  private static long micros(TimestampData value) {
    return value.getMillisecond() * 1000 + value.getNanoOfMillisecond() / 1000;
  }

  /**
   * Like stock, refuses a value of a wider type unless the column is stored as bytes. Stock does
   * not look at the digits of the others, which lose their type in a shuffle, and stores them cut
   * short.
   */
  private static DecimalData checked(DecimalData value, Shape type) {
    int precision = ((DecimalType) type.stored).precision();
    boolean fits =
        type.kind == Shape.Kind.WIDE_DECIMAL
            ? value.toBigDecimal().precision() <= precision
            : value.precision() <= precision
                && value.toUnscaledLong() < type.unscaledLimit
                && value.toUnscaledLong() > -type.unscaledLimit;
    if (!fits || value.scale() != type.scale) {
      throw new IllegalArgumentException(
          "Cannot write %s, a decimal(%d, %d), as %s"
              .formatted(value, value.precision(), value.scale(), type.stored));
    }
    return value;
  }

  private static int bitmapBytes(int count) {
    return (count + Long.SIZE - 1) / Long.SIZE * Long.BYTES;
  }

  private void setBit(int bitmap, int index) {
    bytes[bitmap + (index >> 3)] |= (byte) (1 << (index & 7));
  }

  private void set(int offset, long value) {
    LONGS.set(bytes, offset, value);
  }

  /** Adds room for whole words, and returns where it starts. */
  private int extend(int length) {
    int start = size;
    size = Math.addExact(start, length + Long.BYTES - 1) & -Long.BYTES;
    if (size > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(size, size + size / 2));
    }
    return start;
  }
}
