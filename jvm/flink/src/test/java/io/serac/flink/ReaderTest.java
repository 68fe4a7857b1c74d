package io.serac.flink;

import static org.apache.iceberg.expressions.Expressions.equal;
import static org.apache.iceberg.expressions.Expressions.greaterThan;
import static org.apache.iceberg.expressions.Expressions.greaterThanOrEqual;
import static org.apache.iceberg.expressions.Expressions.lessThan;
import static org.apache.iceberg.expressions.Expressions.lessThanOrEqual;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.serac.flink.runtime.EngineRun;
import io.serac.flink.runtime.Internals;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.CombinedScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.flink.source.IcebergSource;
import org.apache.iceberg.flink.source.reader.ReaderFunction;
import org.apache.iceberg.flink.source.split.IcebergSourceSplit;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The reader must give stock's rows at stock's positions, since checkpoints hold those. */
class ReaderTest extends WarehouseTest {
  private static final Configuration LENIENT = new Configuration();

  private final Random random = new Random(9);
  private Table table;

  private void fill(int version, UnaryOperator<PartitionSpec.Builder> spec) throws IOException {
    table =
        create(
            "t",
            Rows.ALL_TYPES,
            spec,
            Map.of("format-version", "" + version, "write.parquet.row-group-size-bytes", "20000"));
    append(table, Rows.draw(Rows.ALL_TYPES, random, 0, 900));
    List<RowData> changes = Rows.draw(Rows.ALL_TYPES, random, 800, 200);
    changes.addAll(Rows.draw(Rows.ALL_TYPES, random, 950, 100));
    commit(table, stockWriters(table, List.of(1), true), changes);
  }

  /** Compares whole splits, and then from a row in each. Returns the number of rows. */
  private int compare(Configuration settings, Schema schema, List<Expression> filters)
      throws IOException {
    var stock =
        IcebergSource.forRowData()
            .tableLoader(loaderOf("t"))
            .project(schema)
            .filters(filters)
            .build();
    var serac =
        SeracSource.forRowData()
            .tableLoader(loaderOf("t"))
            .project(schema)
            .filters(filters)
            .flinkConfig(settings)
            .build();
    int count = 0;
    for (CombinedScanTask task : Splits.plan(table, filters)) {
      IcebergSourceSplit split = IcebergSourceSplit.fromCombinedScanTask(task);
      List<String> expected = Splits.read(stock, schema, split);
      assertEquals(expected, Splits.read(serac, schema, split), filters.toString());
      count += expected.size();
      if (!expected.isEmpty()) {
        int done = random.nextInt(expected.size());
        String[] position = expected.get(done).split(":");
        split.updatePosition(Integer.parseInt(position[0]), Long.parseLong(position[1]));
        assertEquals(
            expected.subList(done + 1, expected.size()), Splits.read(serac, schema, split));
      }
    }
    return count;
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void everyTypeWithEveryKindOfDelete(int version) throws IOException {
    fill(version, spec -> spec.bucket("id", 2));
    assertEquals(1050, compare(STRICT, table.schema(), List.of()));
    assertEquals(1050, compare(STRICT, table.schema().select("text", "point.parts"), List.of()));
    assertEquals(1050, compare(STRICT, new Schema(), List.of()));
  }

  @Test
  void filtersKeepWhatIcebergKeeps() throws IOException {
    fill(2, spec -> spec);
    List<Expression> tests =
        List.of(
            lessThan("number", -19),
            lessThanOrEqual("number", 3),
            greaterThan("id", 500),
            lessThan("text", "\uFFFD"),
            greaterThanOrEqual("text", "é"),
            equal("flag", true),
            greaterThan("real", 0.0),
            greaterThan("real", 1e31),
            lessThan("single", 1.5f),
            equal("day", 3),
            lessThan("at", 0L),
            greaterThan("instant", 1000L),
            greaterThan("money", new BigDecimal("1.50")),
            lessThan("wide", new BigDecimal("0.0000000100")),
            lessThan("bytes", ByteBuffer.wrap(new byte[] {-128})),
            Expressions.in("number", 1, 2, 30),
            Expressions.in("text", "a", "é"),
            Expressions.isNull("text"),
            Expressions.isNaN("real"),
            Expressions.isNaN("single"),
            Expressions.startsWith("text", "a"),
            Expressions.notEqual("id", 7),
            lessThan("number", Long.MAX_VALUE));
    Schema flat = new Schema(table.schema().columns().subList(0, 12));
    int rows = 0;
    for (Expression test : tests) {
      Expression other = tests.get(random.nextInt(tests.size()));
      rows += compare(STRICT, flat, List.of(test));
      Expression mixed =
          random.nextBoolean() ? Expressions.and(test, other) : Expressions.or(test, other);
      rows += compare(STRICT, flat, List.of(Expressions.not(mixed)));
    }
    assertTrue(rows > 10_000, "the filters kept only " + rows);
  }

  @Test
  void otherFiltersAreTestedByIceberg() throws IOException {
    fill(2, spec -> spec);
    for (Expression test :
        List.of(
            equal("real", 0.0),
            greaterThan("point.x", 3),
            greaterThan("money", new BigDecimal("1.5")))) {
      String log =
          logOf(
              () ->
                  assertTrue(
                      compare(LENIENT, table.schema(), List.of(test, lessThan("id", 990))) > 0));
      assertTrue(log.contains("Serac fallback: a filter in the read of test.db.t"), log);
    }
  }

  @Test
  void evolvedSchemasAndIdentityPartitions() throws IOException {
    fill(3, spec -> spec);
    table.updateSpec().addField("flag").commit();
    append(table, Rows.draw(table.schema(), random, 2000, 50));
    table
        .updateSchema()
        .renameColumn("text", "words")
        .updateColumn("number", Types.LongType.get())
        .updateColumn("single", Types.DoubleType.get())
        .deleteColumn("day")
        .addColumn("later", Types.IntegerType.get(), Expressions.lit(7))
        .commit();
    assertEquals(1100, compare(STRICT, table.schema(), List.of()));
    assertTrue(
        compare(STRICT, table.schema(), List.of(equal("flag", true), lessThan("later", 9))) > 0);
  }

  @Test
  void filesOfOtherFormatsAreReadByIcebergWithinTheSameSplit() throws IOException {
    table = create("t", PAIRS, spec -> spec, Map.of());
    for (String format : List.of("parquet", "avro", "parquet", "orc")) {
      table.updateProperties().set("write.format.default", format).commit();
      append(table, Rows.draw(PAIRS, random, 0, 5000));
    }
    String log = logOf(() -> assertEquals(20_000, compare(LENIENT, PAIRS, List.of())));
    assertTrue(log.contains("because it reads AVRO files"), log);
    assertFails("serac.strict", () -> compare(STRICT, PAIRS, List.of()));
    var limited = SeracSource.forRowData().tableLoader(loaderOf("t")).limit(12_345L).build();
    int count = 0;
    for (CombinedScanTask task : Splits.plan(table, List.of())) {
      count += Splits.read(limited, PAIRS, IcebergSourceSplit.fromCombinedScanTask(task)).size();
    }
    assertEquals(12_345, count);
  }

  @Test
  void aDamagedFileIsNamed() throws IOException {
    table = create("t", PAIRS, spec -> spec, Map.of());
    append(table, Rows.draw(PAIRS, random, 0, 1000));
    CombinedScanTask task = Splits.plan(table, List.of()).get(0);
    Path file = Path.of(task.files().iterator().next().file().location());
    var serac = SeracSource.forRowData().tableLoader(loaderOf("t")).flinkConfig(STRICT).build();
    assertFails(
        "after row 1001",
        () -> Splits.read(serac, PAIRS, IcebergSourceSplit.fromCombinedScanTask(task, 0, 1001)));
    byte[] bytes = Files.readAllBytes(file);
    bytes[100] ^= 1;
    Files.write(file, bytes);
    for (String text : List.of(file.toString(), "Checksum")) {
      assertFails(
          text, () -> Splits.read(serac, PAIRS, IcebergSourceSplit.fromCombinedScanTask(task)));
    }
  }

  @Test
  void rowsOutliveTheirReaderAndTravelAloneThroughKryo() throws IOException {
    table = create("t", PAIRS, spec -> spec, Map.of());
    append(table, LongStream.range(0, 10_000).mapToObj(id -> pair(id, "text " + id)).toList());
    var source = SeracSource.forRowData().tableLoader(loaderOf("t")).flinkConfig(STRICT).build();
    ReaderFunction<RowData> reader = Internals.get(source, "readerFunction");
    RowData first;
    try (var batches =
        reader.apply(
            IcebergSourceSplit.fromCombinedScanTask(Splits.plan(table, List.of()).get(0)))) {
      first = batches.next().nextRecordFromSplit().record();
      assertEquals(1, EngineRun.openCount());
      batches.next();
    }
    var serializer = TypeInformation.of(RowData.class).createSerializer(new SerializerConfigImpl());
    DataOutputSerializer bytes = new DataOutputSerializer(64);
    serializer.serialize(first, bytes);
    assertTrue(bytes.length() < 1000, bytes.length() + " bytes");
    assertEquals(
        pair(0, "text 0"),
        serializer.deserialize(new DataInputDeserializer(bytes.getCopyOfBuffer())));
    assertEquals(pair(0, "text 0"), serializer.copy(first));
  }
}
