package io.serac.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.serac.flink.runtime.NativeMemory;
import io.serac.flink.runtime.Settings;
import io.serac.flink.write.NativeWriterFactory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.sink.RowDataTaskWriterFactory;
import org.apache.iceberg.io.TaskWriter;
import org.apache.iceberg.io.WriteResult;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The same rows go through stock's writer and the engine's, and stock reads both tables. */
class WriterTest extends WarehouseTest {
  private final Random random = new Random(4);
  private Table stock;
  private Table serac;

  private void createBoth(
      Schema schema, UnaryOperator<PartitionSpec.Builder> spec, Map<String, String> properties) {
    stock = create("stock", schema, spec, properties);
    serac = create("serac", schema, spec, properties);
  }

  private RowDataTaskWriterFactory nativeWriters(
      List<Integer> keys, boolean upsert, Configuration settings) {
    return NativeWriterFactory.replace(stockWriters(serac, keys, upsert), Settings.of(settings));
  }

  private void compare(List<RowData> rows, List<Integer> keys, boolean upsert) throws IOException {
    WriteResult expected = commit(stock, stockWriters(stock, keys, upsert), rows);
    WriteResult actual = commit(serac, nativeWriters(keys, upsert, STRICT), rows);
    assertEquals(entries(expected), entries(actual));
    assertEquals(expected.referencedDataFiles().length, actual.referencedDataFiles().length);
    assertSameRows();
  }

  private void assertSameRows() throws IOException {
    assertEquals(
        Splits.readWithStock(stock, loaderOf("stock")),
        Splits.readWithStock(serac, loaderOf("serac")));
    assertEquals(Set.of(true), nativeFiles(serac, "main"));
  }

  private List<String> entries(WriteResult files) {
    return Stream.<ContentFile<?>>concat(
            Arrays.stream(files.dataFiles()), Arrays.stream(files.deleteFiles()))
        .map(this::entry)
        .sorted()
        .toList();
  }

  private String entry(ContentFile<?> file) {
    List<Object> parts =
        new ArrayList<>(
            Arrays.asList(
                file.content(),
                file.format(),
                file.recordCount(),
                file.equalityFieldIds(),
                file.sortOrderId()));
    for (int i = 0; i < file.partition().size(); i++) {
      parts.add(file.partition().get(i, Object.class));
    }
    if (file.content() != FileContent.POSITION_DELETES) {
      Stream.of(file.valueCounts(), file.nullValueCounts(), file.nanValueCounts())
          .forEach(counts -> parts.add(new TreeMap<>(counts)));
      for (Map<Integer, ByteBuffer> bounds : List.of(file.lowerBounds(), file.upperBounds())) {
        // Serac gives UUIDs no bounds.
        Map<Integer, ByteBuffer> compared = new TreeMap<>(bounds);
        compared.keySet().removeIf(id -> stock.schema().findType(id) == Types.UUIDType.get());
        compared.forEach(
            (id, bound) -> parts.add(id + Arrays.toString(ByteBuffers.toByteArray(bound))));
      }
    }
    return parts.toString();
  }

  /** Rows of all kinds, many of which share an id. */
  private List<RowData> changes(Schema schema, int count, int ids) {
    List<RowData> rows = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      rows.addAll(Rows.draw(schema, random, random.nextInt(ids), 1));
      rows.get(i).setRowKind(RowKind.values()[random.nextInt(4)]);
    }
    return rows;
  }

  @Test
  void appendsOfEveryType() throws IOException {
    createBoth(
        Rows.ALL_TYPES, spec -> spec.identity("flag").truncate("text", 1).month("at"), Map.of());
    List<RowData> rows = Rows.draw(Rows.ALL_TYPES, random, 0, 5000);
    compare(rows, null, false);
    RowDataSerializer binary = new RowDataSerializer(FlinkSchemaUtil.convert(Rows.ALL_TYPES));
    compare(
        rows.stream().limit(50).map(row -> (RowData) binary.toBinaryRow(row).copy()).toList(),
        null,
        false);
  }

  @ParameterizedTest
  @CsvSource({"2,true", "2,false", "3,true", "3,false"})
  void changesByKey(int version, boolean upsert) throws IOException {
    createBoth(
        Rows.ALL_TYPES,
        spec -> version == 2 ? spec.bucket("id", 3) : spec,
        Map.of("format-version", "" + version));
    for (int checkpoint = 0; checkpoint < 2; checkpoint++) {
      compare(changes(Rows.ALL_TYPES, 2500, 600), List.of(1), upsert);
    }
  }

  @Test
  void keysOfSeveralColumnsWithNullsInPartitionsThatTheyDoNotDecide() throws IOException {
    createBoth(Rows.ALL_TYPES, spec -> spec.identity("flag"), Map.of("format-version", "3"));
    compare(changes(Rows.ALL_TYPES, 2000, 50), List.of(2, 3), false);
  }

  @Test
  void positionsAreRightWhenFilesRollAndMemoryIsShort() throws IOException {
    createBoth(PAIRS, spec -> spec.bucket("id", 40), Map.of("write.target-file-size-bytes", "1"));
    List<RowData> rows = changes(PAIRS, 90_000, 20_000);
    commit(stock, stockWriters(stock, List.of(1), true), rows);
    Configuration small =
        Configuration.fromMap(Map.of("serac.strict", "true", "serac.memory.size", "1m"));
    assertTrue(commit(serac, nativeWriters(List.of(1), true, small), rows).dataFiles().length > 40);
    assertSameRows();
  }

  @Test
  void rowsOfManyMegabytes() throws IOException {
    createBoth(PAIRS, spec -> spec, Map.of());
    compare(
        List.of(
            pair(1, "a"),
            pair(2, "b".repeat(9 << 20)),
            pair(3, "c".repeat(3 << 20)),
            pair(4, null)),
        null,
        false);
  }

  @Test
  void aWriterThatIsClosedOrFailsLeavesNoFile() throws IOException {
    createBoth(PAIRS, spec -> spec, Map.of("write.target-file-size-bytes", "1"));
    RowDataTaskWriterFactory writers = nativeWriters(null, false, STRICT);
    writers.initialize(0, 0);
    assertEquals(0, writers.create().complete().dataFiles().length);
    try (TaskWriter<RowData> writer = writers.create()) {
      for (RowData row : Rows.draw(PAIRS, random, 0, 5000)) {
        writer.write(row);
      }
      assertNotEquals(0, dataFileCount());
    }
    List<RowData> rows = Rows.draw(PAIRS, random, 0, 5000);
    rows.add(GenericRowData.of(null, null));
    assertFails("id", () -> commit(serac, writers, rows));
    assertEquals(0, dataFileCount());
  }

  private long dataFileCount() throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(file -> file.toString().endsWith(".parquet")).count();
    }
  }

  @Test
  void newWritersAreStocksWhileTheBudgetIsUsedUp() throws IOException {
    createBoth(PAIRS, spec -> spec, Map.of());
    RowDataTaskWriterFactory writers =
        nativeWriters(null, false, Configuration.fromMap(Map.of("serac.memory.size", "1m")));
    writers.initialize(0, 0);
    List<RowData> rows = Rows.draw(PAIRS, random, 0, 5000);
    try (TaskWriter<RowData> busy = writers.create()) {
      for (RowData row : rows) {
        busy.write(row);
      }
      assertEquals(1 << 20, NativeMemory.usedBytes());
      assertTrue(
          logOf(() -> commit(serac, writers, rows)).contains("serac.memory.size is used up"));
      assertEquals(Set.of(false), nativeFiles(serac, "main"));
    }
    assertTrue(isNative(serac, commit(serac, writers, rows).dataFiles()[0]));
  }

  @Test
  void whatTheEngineCannotWriteHasItsReason() {
    createBoth(Rows.ALL_TYPES, spec -> spec, Map.of());
    assertFails(
        "the equality field real has the type double",
        () -> nativeWriters(List.of(6), true, STRICT));
    serac.updateSchema().addColumn("clock", Types.TimeType.get()).commit();
    assertFails("column clock has the type time", () -> nativeWriters(null, false, STRICT));
    serac.updateProperties().set("write.format.default", "orc").commit();
    String log =
        logOf(
            () ->
                assertEquals(
                    RowDataTaskWriterFactory.class,
                    nativeWriters(null, false, new Configuration()).getClass()));
    assertTrue(
        log.contains("the write to test.db.serac runs on stock Iceberg, because data files"), log);
  }
}
