package io.serac.iceberg;

import com.google.protobuf.ByteString;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.NestedField;

/** Iceberg's types and values, as plan.proto has them. */
public final class Values {
  private static final int LONG_DIGITS = 18;
  private static final int WIDE_DECIMAL_BYTES = 16;

  private Values() {}

  /** Whether the engine reads a type that has no children. */
  static boolean isSupported(Type type) {
    return switch (type.typeId()) {
      case BOOLEAN, INTEGER, LONG, FLOAT, DOUBLE, DATE, TIMESTAMP, DECIMAL -> true;
      case STRING, UUID, FIXED, BINARY, UNKNOWN, VARIANT -> true;
      default -> false;
    };
  }

  /** Encodes a non-null partition value or default, or a {@link StructLike} of such values. */
  public static ByteString encode(Type type, Object value) {
    ByteBuffer bytes = ByteBuffer.allocate(16).order(ByteOrder.LITTLE_ENDIAN);
    switch (type.typeId()) {
      case BOOLEAN -> bytes.put((byte) ((Boolean) value ? 1 : 0));
      case INTEGER, DATE -> bytes.putInt(((Number) value).intValue());
      case LONG, TIMESTAMP -> bytes.putLong(((Number) value).longValue());
      case FLOAT -> bytes.putFloat(((Number) value).floatValue());
      case DOUBLE -> bytes.putDouble(((Number) value).doubleValue());
      case DECIMAL -> {
        BigInteger unscaled = ((BigDecimal) value).unscaledValue();
        bytes.putLong(unscaled.longValue()).putLong(unscaled.shiftRight(64).longValue());
      }
      case STRING, UUID -> {
        return ByteString.copyFromUtf8(value.toString());
      }
      case STRUCT -> {
        return pack(type.asStructType().fields(), (StructLike) value);
      }
      default -> {
        return value instanceof byte[] array
            ? ByteString.copyFrom(array)
            : ByteString.copyFrom(((ByteBuffer) value).duplicate());
      }
    }
    return ByteString.copyFrom(bytes.flip());
  }

  /** Lays a struct out as packed.h says. */
  private static ByteString pack(List<NestedField> fields, StructLike struct) {
    int bitmapBytes = (fields.size() + Long.SIZE - 1) / Long.SIZE * Long.BYTES;
    ByteBuffer head =
        ByteBuffer.allocate(bitmapBytes + Long.BYTES * fields.size())
            .order(ByteOrder.LITTLE_ENDIAN);
    ByteString tail = ByteString.EMPTY;
    for (int i = 0; i < fields.size(); i++) {
      Type type = fields.get(i).type();
      Object value = struct.get(i, Object.class);
      int slot = bitmapBytes + Long.BYTES * i;
      boolean wide = type instanceof DecimalType decimal && decimal.precision() > LONG_DIGITS;
      ByteString bytes = ByteString.EMPTY;
      if (value == null) {
        head.put(i / Byte.SIZE, (byte) (head.get(i / Byte.SIZE) | 1 << i % Byte.SIZE));
      } else if (wide) {
        bytes = ByteString.copyFrom(((BigDecimal) value).unscaledValue().toByteArray());
      } else {
        bytes = encode(type, value);
      }
      if (wide || (value != null && hasVariableSize(type))) {
        int padding = wide ? WIDE_DECIMAL_BYTES - bytes.size() : -bytes.size() & (Long.BYTES - 1);
        head.putInt(slot, bytes.size()).putInt(slot + Integer.BYTES, head.limit() + tail.size());
        tail = tail.concat(bytes).concat(ByteString.copyFrom(new byte[padding]));
      } else {
        head.put(slot, bytes.toByteArray(), 0, Math.min(bytes.size(), Long.BYTES));
      }
    }
    return ByteString.copyFrom(head).concat(tail);
  }

  private static boolean hasVariableSize(Type type) {
    return switch (type.typeId()) {
      case STRING, UUID, FIXED, BINARY, STRUCT -> true;
      default -> false;
    };
  }
}
