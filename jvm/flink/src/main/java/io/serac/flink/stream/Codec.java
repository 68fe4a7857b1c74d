package io.serac.flink.stream;

import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.function.SerializableFunction;

/**
 * Turns a subkey or a value of Flink's state into the engine's bytes, and back. stream.proto says
 * what those are for each operator. An array that is decoded becomes part of the result.
 */
public record Codec(
    SerializableFunction<Object, byte[]> encoder, SerializableFunction<byte[], Object> decoder)
    implements Serializable {
  private static final int TALLY_BYTES = 2 * Integer.BYTES;

  /** For a state whose presence is all that counts. */
  public static final Codec PRESENCE = new Codec(value -> new byte[0], bytes -> true);

  public static final Codec LONG =
      new Codec(
          value -> buffer(Long.BYTES).putLong((Long) value).array(),
          bytes -> Runs.longAt(bytes, 0));

  public static final Codec LONGS =
      new Codec(
          value -> {
            ByteBuffer bytes = buffer(Long.BYTES * ((long[]) value).length);
            bytes.asLongBuffer().put((long[]) value);
            return bytes.array();
          },
          bytes -> {
            long[] values = new long[bytes.length / Long.BYTES];
            Arrays.setAll(values, i -> Runs.longAt(bytes, Long.BYTES * i));
            return values;
          });

  private static ByteBuffer buffer(int size) {
    return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
  }

  static BinaryRowData row(byte[] bytes, int offset, int arity) {
    BinaryRowData row = new BinaryRowData(arity);
    row.pointTo(MemorySegmentFactory.wrap(bytes), offset, bytes.length - offset);
    return row;
  }

  public static Codec ofRow(LogicalType type) {
    RowDataSerializer serializer =
        new RowDataSerializer(type.getChildren().toArray(LogicalType[]::new));
    return new Codec(
        value -> {
          BinaryRowData row = serializer.toBinaryRow((RowData) value);
          return BinarySegmentUtils.copyToBytes(
              row.getSegments(), row.getOffset(), row.getSizeInBytes());
        },
        bytes -> row(bytes, 0, serializer.getArity()));
  }

  /** One value, which may be null, as a row of its own. */
  public static Codec ofField(LogicalType type) {
    Codec row = ofRow(RowType.of(type.copy(true)));
    RowData.FieldGetter getter = RowData.createFieldGetter(type.copy(true), 0);
    return new Codec(
        value -> row.encode(GenericRowData.of(value)),
        bytes -> getter.getFieldOrNull((RowData) row.decode(bytes)));
  }

  /** A list of rows, as a batch. */
  public static Codec ofRows(RowType type) {
    Codec row = ofRow(type);
    int arity = type.getFieldCount();
    return new Codec(
        value -> {
          Runs runs = new Runs();
          ((List<?>) value).forEach(element -> runs.add(row.encode(element)));
          return runs.toArray();
        },
        bytes -> {
          List<RowData> rows = new ArrayList<>(1);
          new Batch(bytes, 0, bytes.length, 0).rows(arity).forEach(rows::add);
          return rows;
        });
  }

  /** What a join keeps of a row: that itself or how often it occurs, and perhaps its matches. */
  public static Codec ofJoined(RowType type, boolean holdsRow, boolean isOuter) {
    Codec row = ofRow(type);
    int arity = type.getFieldCount();
    return new Codec(
        value -> {
          Object kept = isOuter ? ((Tuple2<?, ?>) value).f0 : value;
          byte[] bytes = holdsRow ? row.encode(kept) : new byte[0];
          return buffer(TALLY_BYTES + bytes.length)
              .putInt(holdsRow ? 1 : (Integer) kept)
              .putInt(isOuter ? (Integer) ((Tuple2<?, ?>) value).f1 : 0)
              .put(bytes)
              .array();
        },
        bytes -> {
          Object kept = holdsRow ? row(bytes, TALLY_BYTES, arity) : (Object) Runs.intAt(bytes, 0);
          return isOuter ? Tuple2.of(kept, Runs.intAt(bytes, Integer.BYTES)) : kept;
        });
  }

  byte[] encode(Object value) {
    return encoder.apply(value);
  }

  Object decode(byte[] bytes) {
    return decoder.apply(bytes);
  }
}
