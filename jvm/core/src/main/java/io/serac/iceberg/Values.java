package io.serac.iceberg;

import com.google.protobuf.ByteString;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.iceberg.types.Type;

/** Iceberg's types and values, as plan.proto has them. */
final class Values {
  private Values() {}

  static boolean isSupported(Type type) {
    return switch (type.typeId()) {
      case BOOLEAN, INTEGER, LONG, FLOAT, DOUBLE, DATE, TIMESTAMP, DECIMAL -> true;
      case STRING, UUID, FIXED, BINARY -> true;
      default -> false;
    };
  }

  /** Encodes a non-null partition value or default. */
  static ByteString encode(Type type, Object value) {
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
      default -> {
        return value instanceof byte[] array
            ? ByteString.copyFrom(array)
            : ByteString.copyFrom(((ByteBuffer) value).duplicate());
      }
    }
    return ByteString.copyFrom(bytes.flip());
  }
}
