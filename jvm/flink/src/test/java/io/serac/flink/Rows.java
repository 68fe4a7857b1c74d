package io.serac.flink;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Seeded rows of awkward values, and rows as text that tells all values apart. */
final class Rows {
  static final Schema ALL_TYPES =
      TypeUtil.assignIncreasingFreshIds(
          new Schema(
              NestedField.required(1, "id", Types.LongType.get()),
              NestedField.optional(2, "number", Types.IntegerType.get()),
              NestedField.optional(3, "text", Types.StringType.get()),
              NestedField.optional(4, "flag", Types.BooleanType.get()),
              NestedField.optional(5, "single", Types.FloatType.get()),
              NestedField.optional(6, "real", Types.DoubleType.get()),
              NestedField.optional(7, "day", Types.DateType.get()),
              NestedField.optional(8, "at", Types.TimestampType.withoutZone()),
              NestedField.optional(9, "instant", Types.TimestampType.withZone()),
              NestedField.optional(10, "money", Types.DecimalType.of(9, 2)),
              NestedField.optional(11, "wide", Types.DecimalType.of(38, 10)),
              NestedField.optional(12, "bytes", Types.BinaryType.get()),
              NestedField.optional(13, "fixed", Types.FixedType.ofLength(3)),
              NestedField.optional(14, "uuid", Types.UUIDType.get()),
              NestedField.optional(
                  15, "flags", Types.ListType.ofOptional(30, Types.BooleanType.get())),
              NestedField.optional(
                  16,
                  "counts",
                  Types.MapType.ofOptional(
                      31, 32, Types.StringType.get(), Types.IntegerType.get())),
              NestedField.optional(
                  17,
                  "point",
                  Types.StructType.of(
                      NestedField.optional(33, "x", Types.IntegerType.get()),
                      NestedField.optional(
                          34,
                          "parts",
                          Types.ListType.ofOptional(
                              35,
                              Types.StructType.of(
                                  NestedField.required(36, "name", Types.StringType.get()),
                                  NestedField.optional(
                                      37,
                                      "sizes",
                                      Types.ListType.ofOptional(
                                          38, Types.DecimalType.of(20, 1))))))))));

  private static final List<String> TEXTS =
      List.of(
          "", "a", "ab", "é", "\uFFFD", "\uD83D\uDE00", "a longer text than fits a view", "z/%=");
  private static final List<Double> REALS =
      List.of(0.0, -0.0, Double.NaN, Double.NEGATIVE_INFINITY, 1.5, -2.25, 1e30);

  private Rows() {}

  /** Rows whose ids start at `first`. */
  static List<RowData> draw(Schema schema, Random random, long first, int count) {
    List<RowData> rows = new ArrayList<>();
    for (long id = first; id < first + count; id++) {
      GenericRowData row = (GenericRowData) value(schema.asStruct(), random);
      row.setField(0, id);
      rows.add(row);
    }
    return rows;
  }

  private static Object[] values(NestedField field, int count, Random random) {
    return Stream.generate(
            () -> field.isOptional() && random.nextInt(5) == 0 ? null : value(field.type(), random))
        .limit(count)
        .toArray();
  }

  private static Object value(Type type, Random random) {
    return switch (type.typeId()) {
      case BOOLEAN -> random.nextBoolean();
      case INTEGER, DATE -> random.nextInt(40) - 20;
      case LONG -> random.nextLong();
      case FLOAT -> REALS.get(random.nextInt(REALS.size())).floatValue();
      case DOUBLE -> REALS.get(random.nextInt(REALS.size()));
      case TIMESTAMP ->
          TimestampData.fromEpochMillis(random.nextInt() / 16, random.nextInt(1000) * 1000);
      case STRING -> StringData.fromString(TEXTS.get(random.nextInt(TEXTS.size())));
      case DECIMAL -> decimal((Types.DecimalType) type, random);
      case BINARY -> bytes(random.nextInt(20), random);
      case FIXED -> bytes(((Types.FixedType) type).length(), random);
      case UUID -> bytes(16, random);
      case LIST ->
          new GenericArrayData(
              values(type.asListType().fields().get(0), random.nextInt(4), random));
      case MAP -> map(type.asMapType(), random);
      default ->
          GenericRowData.of(
              type.asStructType().fields().stream()
                  .map(field -> values(field, 1, random)[0])
                  .toArray());
    };
  }

  private static DecimalData decimal(Types.DecimalType type, Random random) {
    BigDecimal size =
        new BigDecimal(new BigInteger(random.nextInt(3 * type.precision()), random), type.scale());
    return DecimalData.fromBigDecimal(
        random.nextBoolean() ? size : size.negate(), type.precision(), type.scale());
  }

  private static byte[] bytes(int length, Random random) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }

  private static GenericMapData map(Types.MapType type, Random random) {
    Map<Object, Object> entries = new LinkedHashMap<>();
    for (Object value : values(type.fields().get(1), random.nextInt(4), random)) {
      entries.put(value(type.keyType(), random), value);
    }
    return new GenericMapData(entries);
  }

  static String text(Object value, LogicalType type) {
    List<LogicalType> children = type.getChildren();
    if (value instanceof RowData row) {
      return IntStream.range(0, row.getArity())
          .mapToObj(
              i ->
                  text(
                      RowData.createFieldGetter(children.get(i), i).getFieldOrNull(row),
                      children.get(i)))
          .toList()
          .toString();
    }
    if (value instanceof MapData map) {
      return elements(map.keyArray(), children.get(0))
          + elements(map.valueArray(), children.get(1));
    }
    if (value instanceof ArrayData array) {
      return elements(array, children.get(0));
    }
    return value instanceof byte[] bytes ? Arrays.toString(bytes) : String.valueOf(value);
  }

  private static String elements(ArrayData array, LogicalType type) {
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(type);
    return IntStream.range(0, array.size())
        .mapToObj(i -> text(getter.getElementOrNull(array, i), type))
        .toList()
        .toString();
  }
}
