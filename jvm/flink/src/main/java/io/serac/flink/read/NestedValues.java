package io.serac.flink.read;

import io.serac.core.ArrowArray;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.runtime.typeutils.MapDataSerializer;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.MapType;
import org.apache.iceberg.types.Types.NestedField;

/** Builds a column's structs, lists or maps, in classes that Flink's generated code knows. */
final class NestedValues {
  private NestedValues() {}

  private record Entries(ArrayData keyArray, ArrayData valueArray) implements MapData {
    @Override
    public int size() {
      return keyArray.size();
    }
  }

  /** Takes only nulls and offsets from the column. */
  static Object[] of(Type type, ArrowArray array, Column column, WiderDecimals decimals) {
    Column[] children =
        children(type.asNestedType(), type.isMapType() ? array.child(0) : array, decimals);
    IntFunction<Object> value =
        switch (type.typeId()) {
          case STRUCT -> row -> new BatchRow(children, row).toGeneric();
          case LIST -> row -> elements(children[0], column, row);
          default -> maps(type.asMapType(), children, column);
        };
    Object[] values = new Object[array.length()];
    Arrays.setAll(values, row -> column.isNull(row) ? null : value.apply(row));
    return values;
  }

  static Column[] children(Type.NestedType type, ArrowArray array, WiderDecimals decimals) {
    List<NestedField> fields = type.fields();
    Column[] children = new Column[fields.size()];
    Arrays.setAll(children, i -> new Column(fields.get(i), array.child(i), decimals));
    return children;
  }

  private static ArrayData elements(Column elements, Column offsets, int row) {
    int start = offsets.intAt(row);
    Object[] values = new Object[offsets.intAt(row + 1) - start];
    Arrays.setAll(values, i -> elements.get(start + i));
    return new GenericArrayData(values);
  }

  /** Binary maps, as stock's are: a generic one would lose the order, and keys that are bytes. */
  private static IntFunction<Object> maps(MapType type, Column[] parts, Column offsets) {
    MapDataSerializer serializer =
        new MapDataSerializer(
            FlinkSchemaUtil.convert(type.keyType()), FlinkSchemaUtil.convert(type.valueType()));
    return row ->
        serializer.copy(
            new Entries(elements(parts[0], offsets, row), elements(parts[1], offsets, row)));
  }
}
