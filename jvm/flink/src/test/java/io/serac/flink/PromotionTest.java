package io.serac.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.serac.flink.runtime.Settings;
import io.serac.flink.write.NativeWriterFactory;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.CombinedScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.flink.source.IcebergSource;
import org.apache.iceberg.flink.source.split.IcebergSourceSplit;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A table's types are promoted while a job reads it, or before the job is planned. */
class PromotionTest extends WarehouseTest {
  private Table table;

  /** A type with one of its values, and the wider type with a value that only it holds. */
  record Promotion(Type narrow, Object small, Type wide, Object large) {
    static Promotion ofDecimal(int from, int to) {
      return new Promotion(
          DecimalType.of(from, 2),
          decimal("-1.25", from),
          DecimalType.of(to, 2),
          decimal("-" + "8".repeat(to - 2) + ".12", to));
    }
  }

  private static DecimalData decimal(String value, int precision) {
    return DecimalData.fromBigDecimal(new BigDecimal(value), precision, 2);
  }

  static Stream<Promotion> decimals() {
    return Stream.of(
        Promotion.ofDecimal(5, 9),
        Promotion.ofDecimal(9, 12),
        Promotion.ofDecimal(9, 25),
        Promotion.ofDecimal(18, 19),
        Promotion.ofDecimal(20, 38));
  }

  static Stream<Promotion> others() {
    return Stream.of(
        new Promotion(Types.IntegerType.get(), -5, Types.LongType.get(), (1L << 32) - 5),
        new Promotion(Types.FloatType.get(), 1.5f, Types.DoubleType.get(), 1.5 + 1e-12));
  }

  static Stream<Promotion> all() {
    return Stream.concat(decimals(), others());
  }

  /** The type is in a column, and in a list in a struct. */
  private static Schema schema(Type type) {
    return new Schema(
        NestedField.required(1, "id", Types.LongType.get()),
        NestedField.optional(2, "value", type),
        NestedField.optional(
            3,
            "outer",
            Types.StructType.of(
                NestedField.optional(4, "list", Types.ListType.ofOptional(5, type)))));
  }

  private static RowData row(long id, Object value) {
    return GenericRowData.of(
        id, value, GenericRowData.of(new GenericArrayData(new Object[] {value})));
  }

  private void fill(Promotion types, UnaryOperator<PartitionSpec.Builder> spec) throws IOException {
    table = create("t", schema(types.narrow), spec, Map.of());
    append(table, List.of(row(1, types.small), row(2, null)));
  }

  private void widen(Promotion types) {
    Type.PrimitiveType wide = types.wide.asPrimitiveType();
    table
        .updateSchema()
        .updateColumn("value", wide)
        .updateColumn("outer.list.element", wide)
        .commit();
  }

  /** Both readers, planned with the table's schema of this moment. */
  private final class Job {
    final Schema schema;
    final IcebergSource<RowData> stock;
    final IcebergSource<RowData> serac;

    Job(Schema schema, Expression... filters) {
      this.schema = schema;
      stock =
          IcebergSource.forRowData()
              .tableLoader(loaderOf("t"))
              .project(schema)
              .filters(List.of(filters))
              .build();
      serac =
          SeracSource.forRowData()
              .tableLoader(loaderOf("t"))
              .project(schema)
              .filters(List.of(filters))
              .flinkConfig(STRICT)
              .build();
    }

    List<String> read(IcebergSource<RowData> source) throws IOException {
      List<String> rows = new ArrayList<>();
      for (CombinedScanTask task : Splits.plan(table, List.of())) {
        Splits.read(source, schema, IcebergSourceSplit.fromCombinedScanTask(task))
            .forEach(row -> rows.add(row.split(":", 3)[2]));
      }
      Collections.sort(rows);
      return rows;
    }

    List<String> compare() throws IOException {
      assertEquals(read(stock), read(serac));
      return read(serac);
    }
  }

  private static String text(long id, Object value) {
    return "[%d, %s, [[%s]]]".formatted(id, value, value);
  }

  @ParameterizedTest
  @MethodSource("all")
  void narrowerFilesAreWidened(Promotion types) throws IOException {
    fill(types, spec -> spec);
    widen(types);
    append(table, List.of(row(3, types.large)));
    assertEquals(
        List.of(text(1, types.small), text(2, null), text(3, types.large)),
        new Job(table.schema()).compare());
    assertEquals(
        List.of(text(3, types.large)), new Job(table.schema(), equalTo(types.large)).compare());
  }

  private static Expression equalTo(Object value) {
    return Expressions.equal(
        "value", value instanceof DecimalData decimal ? decimal.toBigDecimal() : value);
  }

  @ParameterizedTest
  @MethodSource("decimals")
  void widerDecimalsComeWhole(Promotion types) throws IOException {
    fill(types, spec -> spec);
    Job job = new Job(table.schema());
    Job filtered =
        new Job(
            table.schema(),
            Expressions.lessThan("value", new BigDecimal("-2.00")),
            Expressions.notNull("value"));
    widen(types);
    append(table, List.of(row(3, types.large)));
    table.updateSpec().addField("value").commit();
    append(table, List.of(row(4, types.large)));
    List<String> rows =
        List.of(text(1, types.small), text(2, null), text(3, types.large), text(4, types.large));
    assertEquals(rows, job.compare());
    assertEquals(rows.subList(2, 4), filtered.compare());
  }

  @Test
  void aWiderDecimalThatIsThenDroppedComesWhole() throws IOException {
    Promotion types = Promotion.ofDecimal(9, 25);
    fill(types, spec -> spec);
    Job job = new Job(table.schema());
    widen(types);
    append(table, List.of(row(3, types.large)));
    table.updateSchema().deleteColumn("value").commit();
    assertEquals(text(3, types.large), job.compare().get(2));
  }

  @ParameterizedTest
  @MethodSource("others")
  void otherWiderFilesFailUnlessTheyHoldOnlyNulls(Promotion types) throws IOException {
    fill(types, spec -> spec);
    Job job = new Job(table.schema());
    Job nested = new Job(table.schema().select("outer"));
    widen(types);
    append(table, List.of(row(3, null)));
    assertEquals(3, job.compare().size());
    append(table, List.of(row(4, types.large)));
    for (Job failing : List.of(job, nested)) {
      assertThrows(ClassCastException.class, () -> failing.read(failing.stock));
      assertFails(
          "as a wider type than the query was planned with", () -> failing.read(failing.serac));
    }
  }

  @ParameterizedTest
  @MethodSource("others")
  void aWiderPartitionValueIsNotCutShort(Promotion types) throws IOException {
    fill(types, spec -> spec.identity("value"));
    Job job = new Job(table.schema().select("value"));
    widen(types);
    append(table, List.of(row(3, types.large)));
    assertThrows(ClassCastException.class, () -> job.read(job.stock));
    assertFails("its partition has " + types.large + " in column value", () -> job.read(job.serac));
  }

  /** The large value must not delete the small one, whose bits or digits it shares. */
  @ParameterizedTest
  @MethodSource("all")
  void widerEqualityDeletesAreComparedWhole(Promotion types) throws IOException {
    fill(types, spec -> spec);
    Job job = new Job(table.schema().select("id"));
    widen(types);
    commit(
        table, stockWriters(table, List.of(2), true), List.of(row(3, types.large), row(4, null)));
    commit(table, stockWriters(table, List.of(2), true), List.of(row(5, types.large)));
    assertEquals(List.of("[1]", "[4]", "[5]"), job.read(job.serac));
  }

  @ParameterizedTest
  @MethodSource("decimals")
  void aSinkWithTheNarrowTypeRefusesWhatStocksDoes(Promotion types) throws IOException {
    Table target = create("target", schema(types.narrow), spec -> spec, Map.of());
    int narrow = ((DecimalType) types.narrow).precision();
    int wide = ((DecimalType) types.wide).precision();
    var stock = stockWriters(target, null, false);
    var serac = NativeWriterFactory.replace(stock, Settings.of(STRICT));
    for (var writers : List.of(stock, serac)) {
      assertFails("Cannot write", () -> commit(target, writers, List.of(row(1, types.large))));
      List<RowData> small = List.of(row(1, decimal("1.50", wide)));
      if (narrow > 18) {
        commit(target, writers, small);
      } else {
        assertFails("Cannot write", () -> commit(target, writers, small));
      }
    }
    assertEquals(narrow > 18 ? List.of("1=1.50", "1=1.50") : List.of(), pairs(target, "main"));
  }

  /** A shuffle gives a decimal its column's type. Stock then commits -10972625.72. */
  @Test
  void aSinkRefusesTooManyDigitsWhateverTheValuesType() {
    Table target = create("target", schema(DecimalType.of(9, 2)), spec -> spec, Map.of());
    var serac = NativeWriterFactory.replace(stockWriters(target, null, false), Settings.of(STRICT));
    RowData shuffled = row(1, DecimalData.fromUnscaledLong(123456789012L, 9, 2));
    assertFails("Cannot write 1234567890.12", () -> commit(target, serac, List.of(shuffled)));
  }

  @Test
  void aRunningJobCastsAWiderDecimalButDoesNotCopyIt() throws Exception {
    Promotion types = Promotion.ofDecimal(9, 25);
    fill(types, spec -> spec);
    Table texts = create("texts", PAIRS, spec -> spec, Map.of());
    Table copy = create("copied", schema(types.narrow), spec -> spec, Map.of());
    Sql sql = new Sql(EnvironmentSettings.inStreamingMode(), Sql.hadoop(folder));
    sql.session
        .getConfig()
        .set("execution.checkpointing.interval", "100ms")
        .set("restart-strategy.type", "none")
        .set("parallelism.default", "1");
    String from =
        " FROM serac.db.t /*+ OPTIONS('streaming'='true', 'monitor-interval'='50ms', 'starting-strategy'='TABLE_SCAN_THEN_INCREMENTAL') */";
    TableResult casting =
        sql.session.executeSql(
            "INSERT INTO serac.db.texts SELECT id, CAST(`value` AS STRING)" + from);
    try {
      TableResult copying = sql.session.executeSql("INSERT INTO serac.db.copied SELECT *" + from);
      await(
          "both have started", () -> pairs(texts, "main").size() + pairs(copy, "main").size() == 4);
      widen(types);
      append(table, List.of(row(3, types.large)));
      assertFails("Cannot write " + types.large, copying::await);
      await("the cast is committed", () -> pairs(texts, "main").size() == 3);
    } finally {
      casting.getJobClient().orElseThrow().cancel().get();
    }
    assertEquals(List.of("1=-1.25", "2=null", "3=" + types.large), pairs(texts, "main"));
    assertEquals(List.of("1=-1.25", "2=null"), pairs(copy, "main"));
  }
}
