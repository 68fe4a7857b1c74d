package io.serac.iceberg.write;

import com.google.protobuf.ByteString;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.DecimalType;

/** Turns the engine's primitive values into Iceberg's. Most have the same bytes in both. */
final class EngineValues {
  private static final int UUID_BYTES = 16;
  private static final int LONG_DIGITS = 18;

  private EngineValues() {}

  /** A value of plan.proto. A UUID may also come as its bytes. */
  static Object value(Type type, ByteString bytes) {
    if (type instanceof DecimalType decimal) {
      byte[] bigEndian = new byte[bytes.size()];
      for (int i = 0; i < bigEndian.length; i++) {
        bigEndian[i] = bytes.byteAt(bigEndian.length - 1 - i);
      }
      return new BigDecimal(new BigInteger(bigEndian), decimal.scale());
    }
    if (type.typeId() == Type.TypeID.UUID && bytes.size() != UUID_BYTES) {
      return UUID.fromString(bytes.toStringUtf8());
    }
    return type.typeId() == Type.TypeID.STRING ? bytes.toStringUtf8() : asInIceberg(type, bytes);
  }

  /** A bound of an OutputEnd message. */
  static Object bound(Type type, ByteString bytes) {
    boolean isWide = type instanceof DecimalType decimal && decimal.precision() > LONG_DIGITS;
    return isWide ? asInIceberg(type, bytes) : value(type, bytes);
  }

  private static Object asInIceberg(Type type, ByteString bytes) {
    return Conversions.fromByteBuffer(type, ByteBuffer.wrap(bytes.toByteArray()));
  }
}
