package io.serac.iceberg;

import io.serac.proto.Type.Kind;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.TimestampType;

/** The engine's types for those of Iceberg's that {@link FieldMessages#whyNot} accepts. */
public final class TypeMessages {
  private TypeMessages() {}

  public static io.serac.proto.Type of(Type type) {
    io.serac.proto.Type.Builder message = withoutChildren(type);
    if (type.isNestedType()) {
      type.asNestedType().fields().forEach(child -> message.addChildren(of(child.type())));
    }
    return message.build();
  }

  public static io.serac.proto.Type.Builder withoutChildren(Type type) {
    io.serac.proto.Type.Builder message = io.serac.proto.Type.newBuilder().setKind(kind(type));
    if (type instanceof DecimalType decimal) {
      message.setPrecision(decimal.precision()).setScale(decimal.scale());
    }
    return message;
  }

  private static Kind kind(Type type) {
    return switch (type.typeId()) {
      case UNKNOWN -> Kind.NULL;
      case INTEGER -> Kind.INT;
      case TIMESTAMP ->
          ((TimestampType) type).shouldAdjustToUTC() ? Kind.TIMESTAMP : Kind.TIMESTAMP_NTZ;
      case UUID -> Kind.STRING;
      case FIXED -> Kind.BINARY;
      case LIST -> Kind.ARRAY;
      default -> Kind.valueOf(type.typeId().name());
    };
  }
}
