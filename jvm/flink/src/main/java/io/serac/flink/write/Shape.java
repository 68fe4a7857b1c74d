package io.serac.flink.write;

import io.serac.flink.runtime.Unsupported;
import java.math.BigInteger;
import java.util.List;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** How values of a Flink type become those of a table's field. */
final class Shape {
  private static final int LONG_DIGITS = 18;

  enum Kind {
    BOOLEAN(1),
    BYTE(4),
    SHORT(4),
    INT(4),
    FLOAT(4),
    LONG(8),
    DOUBLE(8),
    TIMESTAMP(8),
    DECIMAL(8),
    WIDE_DECIMAL(8),
    STRING(8),
    BINARY(8),
    UUID(8),
    STRUCT(8),
    LIST(8),
    MAP(8);

    /** The width of a slot in one of the engine's arrays. */
    final int slotBytes;

    Kind(int slotBytes) {
      this.slotBytes = slotBytes;
    }
  }

  final Kind kind;
  final Type stored;
  final Shape[] children;
  final int precision; // of Flink's decimal or timestamp
  final int scale;
  final long unscaledLimit; // the least that a DECIMAL column cannot hold
  final RowData.FieldGetter fromRow;
  final ArrayData.ElementGetter fromArray;

  /** Throws {@link Unsupported} if the types do not go together. */
  Shape(RowType given, Types.StructType stored) {
    this("the row", given, stored, 0);
  }

  private Shape(String name, LogicalType given, Type stored, int position) {
    this.stored = stored;
    kind = kind(given, stored);
    if (kind == null) {
      throw new Unsupported(
          name + " is a " + given + " in Flink and a " + stored + " in the table");
    }
    boolean isDecimal = given.is(LogicalTypeRoot.DECIMAL);
    precision = isDecimal || kind == Kind.TIMESTAMP ? LogicalTypeChecks.getPrecision(given) : 0;
    scale = isDecimal ? LogicalTypeChecks.getScale(given) : 0;
    unscaledLimit =
        kind == Kind.DECIMAL
            ? BigInteger.TEN.pow(((Types.DecimalType) stored).precision()).longValue()
            : 0;
    fromRow = RowData.createFieldGetter(given, position);
    fromArray = ArrayData.createElementGetter(given);
    List<NestedField> fields = stored.isNestedType() ? stored.asNestedType().fields() : List.of();
    children = new Shape[fields.size()];
    for (int i = 0; i < children.length; i++) {
      NestedField field = fields.get(i);
      children[i] =
          new Shape("column " + field.name(), given.getChildren().get(i), field.type(), i);
    }
  }

  /** Null if there is none. */
  private static Kind kind(LogicalType given, Type stored) {
    Type.TypeID id = stored.typeId();
    return switch (given.getTypeRoot()) {
      case BOOLEAN -> when(id == Type.TypeID.BOOLEAN, Kind.BOOLEAN);
      case TINYINT -> when(id == Type.TypeID.INTEGER, Kind.BYTE);
      case SMALLINT -> when(id == Type.TypeID.INTEGER, Kind.SHORT);
      case INTEGER -> when(id == Type.TypeID.INTEGER, Kind.INT);
      case DATE -> when(id == Type.TypeID.DATE, Kind.INT);
      case BIGINT -> when(id == Type.TypeID.LONG, Kind.LONG);
      case FLOAT -> when(id == Type.TypeID.FLOAT, Kind.FLOAT);
      case DOUBLE -> when(id == Type.TypeID.DOUBLE, Kind.DOUBLE);
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          when(id == Type.TypeID.TIMESTAMP, Kind.TIMESTAMP);
      case DECIMAL -> decimal((DecimalType) given, stored);
      case CHAR, VARCHAR -> when(id == Type.TypeID.STRING, Kind.STRING);
      case BINARY, VARBINARY ->
          id == Type.TypeID.UUID
              ? Kind.UUID
              : when(id == Type.TypeID.BINARY || id == Type.TypeID.FIXED, Kind.BINARY);
      case ROW -> when(hasNames(stored, ((RowType) given).getFieldNames()), Kind.STRUCT);
      case ARRAY -> when(stored.isListType(), Kind.LIST);
      case MAP -> when(stored.isMapType(), Kind.MAP);
      default -> null;
    };
  }

  private static Kind decimal(DecimalType given, Type stored) {
    if (stored instanceof Types.DecimalType decimal
        && decimal.scale() == given.getScale()
        && decimal.precision() >= given.getPrecision()) {
      return decimal.precision() > LONG_DIGITS ? Kind.WIDE_DECIMAL : Kind.DECIMAL;
    }
    return null;
  }

  private static boolean hasNames(Type type, List<String> names) {
    return type instanceof Types.StructType struct
        && struct.fields().stream().map(NestedField::name).toList().equals(names);
  }

  private static Kind when(boolean condition, Kind kind) {
    return condition ? kind : null;
  }
}
