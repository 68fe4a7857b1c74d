package io.serac.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.LongStream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.bridge.java.StreamStatementSet;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.Schema;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/**
 * Runs many streaming queries as one job, on stock or on Serac, in a cluster that the tests share.
 */
abstract class StreamTest extends WarehouseTest {
  static final String COLUMNS =
      "id BIGINT NOT NULL, k INT, g STRING, v BIGINT, d DOUBLE, r FLOAT, m DECIMAL(10, 2), w DECIMAL(30, 4), t STRING, f BOOLEAN, dt DATE, ts TIMESTAMP(3), us TIMESTAMP(6)";
  static final Schema SCHEMA =
      FlinkSchemaUtil.convert(
          ResolvedSchema.physical(
              COLUMNS.replaceAll(" [A-Z][^a-z]*", " ").trim().split(" "),
              DataType.getFieldDataTypes(
                      DataTypes.of(
                          LogicalTypeParser.parse(
                              "ROW<" + COLUMNS + ">", StreamTest.class.getClassLoader())))
                  .toArray(DataType[]::new)));
  static final long HOUR = 3_600_000;

  static MiniCluster cluster;

  @BeforeAll
  static void startCluster() throws Exception {
    cluster = Cluster.start();
  }

  @AfterAll
  static void stopCluster() throws Exception {
    cluster.close();
  }

  /** The queries of a file, by the first line of the comment above each. */
  static Map<String, String> queries(String file) throws IOException {
    Map<String, String> queries = new LinkedHashMap<>();
    try (InputStream stream = StreamTest.class.getResourceAsStream("/streams/" + file + ".sql")) {
      for (String query : new String(stream.readAllBytes(), StandardCharsets.UTF_8).split(";\n+")) {
        queries.put(query.substring("-- ".length(), query.indexOf('\n')), query);
      }
    }
    return queries;
  }

  /** A row with few keys, some nulls, and a time that is up to `disorder` hours early. */
  static GenericRowData event(Random random, long id, int disorder) {
    long millis = 1_700_000_000_000L + id * HOUR / 10 - random.nextInt(1 + disorder) * HOUR;
    Object[] values = {
      id,
      random.nextInt(8) == 0 ? random.nextInt(400) : random.nextInt(20),
      StringData.fromString(
          List.of("", "a", "seven 7", "eight  8", "é", "a much longer group")
              .get(random.nextInt(6))),
      random.nextInt(50) == 0 ? Long.MAX_VALUE - random.nextInt(3) : (long) random.nextInt(40) - 10,
      random.nextInt(200) / 4.0 - 20,
      random.nextInt(40) / 2f,
      DecimalData.fromUnscaledLong(random.nextInt(3000) - 1000, 10, 2),
      DecimalData.fromBigDecimal(
          new BigDecimal(
              BigInteger.valueOf(random.nextInt(30) - 9).pow(random.nextBoolean() ? 1 : 21), 4),
          30,
          4),
      StringData.fromString("x".repeat(random.nextInt(12)) + random.nextInt(5)),
      random.nextBoolean(),
      19_000 + random.nextInt(5),
      TimestampData.fromEpochMillis(millis),
      TimestampData.fromEpochMillis(random.nextInt(6) - 3, random.nextInt(3) * 1000)
    };
    for (int i = 1; i < values.length; i++) {
      values[i] = i != 11 && random.nextInt(10) == 0 ? null : values[i];
    }
    return GenericRowData.of(values);
  }

  static List<RowData> events(Random random, int count, int disorder) {
    return LongStream.range(0, count).<RowData>mapToObj(id -> event(random, id, disorder)).toList();
  }

  private static RowData as(RowKind kind, GenericRowData row) {
    Object[] values = new Object[row.getArity()];
    Arrays.setAll(values, row::getField);
    return GenericRowData.ofKind(kind, values);
  }

  /** A valid changelog of a table that grows and shrinks. Without `byId` it has duplicates. */
  static List<RowData> changes(Random random, int count, boolean byId) {
    List<RowData> changes = new ArrayList<>();
    List<GenericRowData> live = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      GenericRowData row =
          !byId && !live.isEmpty() && random.nextInt(8) == 0 ? live.get(0) : event(random, i, 0);
      int choice = live.isEmpty() ? 0 : random.nextInt(i * 5 / count % 2 == 0 ? 4 : 7);
      GenericRowData old = choice < 2 ? null : live.remove(random.nextInt(live.size()));
      if (choice > 2) {
        changes.add(as(RowKind.DELETE, old));
        continue;
      }
      if (old != null && byId) {
        row = random.nextInt(5) == 0 ? old : row;
        row.setField(0, old.getField(0));
      } else if (old != null) {
        changes.add(as(RowKind.UPDATE_BEFORE, old));
      }
      changes.add(as(old == null ? RowKind.INSERT : RowKind.UPDATE_AFTER, row));
      live.add(row);
    }
    return changes;
  }

  /** Fills the scripted tables, and the Iceberg table `events`. */
  void fill(long seed, int count, int disorder) throws IOException {
    Random random = new Random(seed);
    ScriptedTables.INPUTS.put("events", events(random, count, disorder));
    ScriptedTables.INPUTS.put("changes", changes(random, count, false));
    ScriptedTables.INPUTS.put("upserts", changes(random, count, true));
    ScriptedTables.INPUTS.put("others", changes(random, count / 8, false));
    append(create("events", SCHEMA, spec -> spec, Map.of()), ScriptedTables.INPUTS.get("events"));
  }

  /** A job in the making. With Serac, any operator that is not native is an error. */
  final class Job {
    final StreamExecutionEnvironment environment;
    final StreamTableEnvironment session;

    /** The table `events` is Iceberg's unless the setting `scripted` is there. */
    Job(boolean isSerac, int parallelism, String... settings) {
      Configuration configuration = new Configuration();
      configuration.setString("serac.enabled", "" + isSerac);
      configuration.setString("serac.strict", "true");
      configuration.setString("parallelism.default", "" + parallelism);
      configuration.setString("pipeline.auto-watermark-interval", "1 h");
      configuration.setString("table.local-time-zone", "UTC");
      for (String setting : settings) {
        configuration.setString(setting.split("=")[0], setting.substring(setting.indexOf('=') + 1));
      }
      environment = new StreamExecutionEnvironment(configuration);
      session = StreamTableEnvironment.create(environment);
      session.executeSql("LOAD MODULE serac");
      String iceberg =
          "'connector'='serac', 'catalog-name'='c', 'catalog-type'='hadoop', 'catalog-database'='db', 'warehouse'='"
              + folder
              + "'";
      String scripted = "'connector'='scripted', 'name'=";
      table(
          "events",
          ", pt AS PROCTIME(), WATERMARK FOR ts AS ts - INTERVAL '3' HOUR",
          configuration.containsKey("scripted") ? scripted + "'events'" : iceberg);
      table("plain", "", iceberg + ", 'catalog-table'='events'");
      table("changes", "", scripted + "'changes', 'changes'='retract'");
      table(
          "timed_changes",
          ", WATERMARK FOR ts AS ts - INTERVAL '90' DAY",
          scripted + "'changes', 'changes'='retract'");
      table("others", "", scripted + "'others', 'changes'='retract'");
      table(
          "upserts", ", PRIMARY KEY (id) NOT ENFORCED", scripted + "'upserts', 'changes'='upsert'");
    }

    void table(String name, String more, String options) {
      session.executeSql(
          "CREATE TABLE %s (%s%s) WITH (%s)".formatted(name, COLUMNS, more, options));
    }

    /** A query whose name has the word "keyed" goes to a sink of upserts by its first column. */
    StreamStatementSet statements(Map<String, String> queries) {
      StreamStatementSet statements = session.createStatementSet();
      queries.forEach(
          (name, query) -> {
            var result = session.sqlQuery(query);
            var schema =
                org.apache.flink.table.api.Schema.newBuilder()
                    .fromRowDataType(result.getResolvedSchema().toSourceRowDataType());
            if (name.contains("keyed")) {
              schema.primaryKey(result.getResolvedSchema().getColumnNames().get(0));
            }
            statements.add(
                result.insertInto(
                    TableDescriptor.forConnector("scripted")
                        .schema(schema.build())
                        .option("name", name)
                        .build()));
          });
      return statements;
    }

    /** The savepoint may be null. */
    JobID submit(Map<String, String> queries, String savepoint) throws Exception {
      statements(queries).attachAsDataStream();
      return Cluster.submit(cluster, environment, savepoint);
    }

    /** Each query's changes. */
    Map<String, List<String>> run(Map<String, String> queries) throws Exception {
      ScriptedTables.reset(101);
      return finish(submit(queries, null));
    }
  }

  static Map<String, List<String>> finish(JobID job) throws Exception {
    ScriptedTables.percentAllowed = 101;
    Cluster.finish(cluster, job);
    return ScriptedTables.outputs();
  }

  /**
   * The table that some changes leave. If they are `inOrder`, none may retract a row that is
   * absent.
   */
  static List<String> finalTable(String name, List<String> changes, boolean inOrder) {
    Map<String, Integer> counts = new TreeMap<>();
    Map<String, String> byKey = new TreeMap<>();
    for (String change : changes) {
      String row = change.substring(2);
      boolean adds = change.startsWith("+");
      byKey.compute(row.split(",")[0], (key, old) -> adds ? row : null);
      int count = counts.merge(row, adds ? 1 : -1, Integer::sum);
      assertTrue(count >= 0 || !inOrder || name.contains("keyed"), () -> name + " retracts " + row);
    }
    counts.values().removeIf(count -> count == 0);
    return (name.contains("keyed") ? byKey.values() : counts.entrySet())
        .stream().map(Object::toString).toList();
  }

  /** Compares what a function makes of each query's changes, which must not be nothing. */
  static void assertSame(
      Map<String, List<String>> expected,
      Map<String, List<String>> actual,
      BiFunction<String, List<String>, List<String>> view) {
    assertEquals(expected.keySet(), actual.keySet());
    List<String> faults = new ArrayList<>();
    for (String name : expected.keySet()) {
      List<String> stock = view.apply(name, expected.get(name));
      List<String> serac = view.apply(name, actual.get(name));
      int place = Arrays.mismatch(stock.toArray(), serac.toArray());
      if (stock.isEmpty()) {
        faults.add(name + ": stock has no rows");
      } else if (place >= 0) {
        faults.add(
            "%s: row %d is%n%s and not%n%s"
                .formatted(name, place, rowAt(serac, place), rowAt(stock, place)));
      }
    }
    assertTrue(faults.isEmpty(), () -> String.join("\n", faults));
  }

  private static String rowAt(List<String> rows, int place) {
    return place < rows.size() ? rows.get(place) : "missing";
  }
}
