package io.serac.bench;

import io.serac.flink.runtime.Settings;
import io.serac.flink.write.NativeWriterFactory;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.sink.RowDataTaskWriterFactory;
import org.apache.iceberg.io.TaskWriter;
import org.apache.iceberg.io.WriteResult;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** The rows that StreamFusion measures with, and writers for tables outside any job. */
final class Events {
  static final Schema SCHEMA =
      new Schema(
          NestedField.required(1, "id", Types.LongType.get()),
          NestedField.optional(2, "category", Types.IntegerType.get()),
          NestedField.optional(3, "price", Types.DoubleType.get()),
          NestedField.optional(4, "payload", Types.StringType.get()),
          NestedField.optional(5, "at", Types.TimestampType.withoutZone()),
          NestedField.optional(6, "flag", Types.BooleanType.get()));
  static final PartitionSpec BUCKETS = PartitionSpec.builderFor(SCHEMA).bucket("id", 4).build();
  static final Configuration STRICT = Configuration.fromMap(Map.of("serac.strict", "true"));

  private static final List<byte[]> PAYLOADS =
      IntStream.range(0, 4096)
          .mapToObj(i -> ("é-" + i + "x".repeat(48)).getBytes(StandardCharsets.UTF_8))
          .toList();

  private Events() {}

  static RowData row(long id, long i) {
    return GenericRowData.of(
        id,
        i % 13 == 0 ? null : (int) (i % 31),
        i % 17 == 0 ? null : i / 4.0,
        i % 7 == 0 ? null : StringData.fromBytes(PAYLOADS.get((int) (i % 4096))),
        TimestampData.fromEpochMillis(i - 1_234_567),
        i % 11 == 0 ? null : i % 2 == 0);
  }

  /** Writes one checkpoint's files. */
  static WriteResult write(Table table, Iterable<RowData> rows, boolean isSerac)
      throws IOException {
    RowDataTaskWriterFactory writers =
        new RowDataTaskWriterFactory(
            table,
            FlinkSchemaUtil.convert(table.schema()),
            TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT,
            FileFormat.PARQUET,
            Map.of(),
            null,
            false);
    if (isSerac) {
      writers = NativeWriterFactory.replace(writers, Settings.of(STRICT));
    }
    writers.initialize(0, 0);
    try (TaskWriter<RowData> writer = writers.create()) {
      for (RowData row : rows) {
        writer.write(row);
      }
      return writer.complete();
    }
  }

  static void commit(Table table, WriteResult files) {
    AppendFiles append = table.newAppend();
    Arrays.stream(files.dataFiles()).forEach(append::appendFile);
    append.commit();
  }

  /** Stock writes the rows in equal parts, each a commit. */
  static void fill(Table table, int count, int parts, LongFunction<RowData> row)
      throws IOException {
    for (long part = 0; part < parts; part++) {
      Iterator<RowData> rows =
          LongStream.range(count * part / parts, count * (part + 1) / parts)
              .mapToObj(row)
              .iterator();
      commit(table, write(table, () -> rows, false));
    }
  }
}
