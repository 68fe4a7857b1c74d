package io.serac.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableResult;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.TypeUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqlTest extends WarehouseTest {
  private Sql batch() {
    return new Sql(EnvironmentSettings.inBatchMode(), Sql.hadoop(folder));
  }

  private Sql streaming() {
    return new Sql(EnvironmentSettings.inStreamingMode(), Sql.hadoop(folder));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void queriesAndCopiesOfEveryType(boolean objectReuseAndNewSink) throws Exception {
    // Iceberg's new sink takes no UUIDs from SQL.
    Schema schema =
        TypeUtil.selectNot(Rows.ALL_TYPES, objectReuseAndNewSink ? Set.of(14) : Set.of());
    Table table = create("t", schema, spec -> spec.bucket("id", 2), Map.of());
    append(table, Rows.draw(schema, new Random(1), 0, 6000));
    Table copy =
        create(
            "copy",
            schema,
            spec -> spec.identity("flag"),
            Map.of("write.distribution-mode", "hash"));
    Sql sql = objectReuseAndNewSink ? batch() : streaming();
    sql.session
        .getConfig()
        .set("pipeline.object-reuse", "" + objectReuseAndNewSink)
        .set("table.exec.iceberg.use-v2-sink", "" + objectReuseAndNewSink);
    sql.run("INSERT INTO serac.db.copy SELECT * FROM serac.db.t");
    assertEquals(
        Splits.readWithStock(table, loaderOf("t")),
        Splits.readWithStock(load("copy"), loaderOf("copy")));
    assertEquals(Set.of(true), nativeFiles(copy, "main"));
    assertTrue(
        sql.compare(
                    "SELECT id, counts['a'], flags[1], point.parts, UPPER(text) || 'x', wide + money, `at` FROM %s.db.t WHERE number < 5 AND text LIKE 'a%'")
                .size()
            > 500);
    if (objectReuseAndNewSink) {
      sql.compare(
          "SELECT a.text, COUNT(*), MAX(b.text), SUM(b.money) FROM %s.db.t a JOIN %s.db.copy b ON a.id = b.id + 1 GROUP BY a.text");
      assertEquals(List.of("+I[6000]"), sql.query("SELECT COUNT(*) FROM serac.db.t"));
      assertEquals(7, sql.query("SELECT id FROM serac.db.t LIMIT 7").size());
    }
  }

  @Test
  void overwritesBranchesAndRanges() throws Exception {
    Sql sql = batch();
    sql.run(
        "CREATE TABLE serac.db.t (id SMALLINT, part STRING) PARTITIONED BY (part)",
        "INSERT INTO serac.db.t VALUES (1, 'a'), (2, 'b')",
        "INSERT OVERWRITE serac.db.t VALUES (3, 'b'), (4, 'c')",
        "INSERT INTO serac.db.t /*+ OPTIONS('branch'='audit', 'distribution-mode'='range') */ VALUES (5, 'd')");
    assertEquals(List.of("1=a", "3=b", "4=c"), pairs(load("t"), "main"));
    assertEquals(List.of("1=a", "3=b", "4=c", "5=d"), pairs(load("t"), "audit"));
    assertEquals(Set.of(true), nativeFiles(load("t"), "audit"));
    assertEquals(4, sql.compare("SELECT * FROM %s.db.t /*+ OPTIONS('branch'='audit') */").size());
    assertFalse(load("t").properties().toString().contains("serac"));
  }

  @Test
  void theConnectorTakesAChangingResult() throws Exception {
    append(
        create("t", PAIRS, spec -> spec, Map.of()),
        LongStream.range(0, 9000).mapToObj(id -> pair(id, "k" + id % 3)).toList());
    Sql sql = streaming();
    sql.run(
        """
        CREATE TABLE sums (text STRING, total BIGINT, PRIMARY KEY (text) NOT ENFORCED) WITH (
          'connector'='serac', 'catalog-name'='c', 'catalog-type'='hadoop', 'catalog-database'='db',
          'warehouse'='%s', 'write.upsert.enabled'='true')
        """
            .formatted(folder),
        "INSERT INTO sums SELECT text, COUNT(*) FROM serac.db.t GROUP BY text",
        "CREATE TABLE serac.db.again LIKE serac.db.sums");
    assertEquals(List.of("k0=3000", "k1=3000", "k2=3000"), pairs(load("sums"), "main"));
    assertEquals(Set.of(true), nativeFiles(load("sums"), "main"));
    assertEquals(3, sql.query("SELECT * FROM sums").size());
    assertFalse(load("again").properties().toString().contains("serac"));
    assertFails(
        "Cannot create the table with 'connector'",
        () -> sql.run("CREATE TABLE serac.db.bad (id INT) WITH ('connector'='serac')"));
  }

  @Test
  void aContinuousReadClosesWindowsByItsWatermarks() throws Exception {
    Sql sql = streaming();
    sql.session.getConfig().set("parallelism.default", "1");
    sql.run(
        "CREATE TABLE serac.db.t (id INT, ts TIMESTAMP(3))",
        "INSERT INTO serac.db.t VALUES (1, TIMESTAMP '2020-01-01 00:00:01'), (2, TIMESTAMP '2020-01-01 00:00:02')",
        """
        CREATE TABLE events (id INT, ts TIMESTAMP(3), WATERMARK FOR ts AS SOURCE_WATERMARK()) WITH (
          'connector'='serac', 'catalog-name'='c', 'catalog-type'='hadoop', 'catalog-database'='db',
          'catalog-table'='t', 'warehouse'='%s', 'watermark-column'='ts', 'streaming'='true',
          'monitor-interval'='50ms', 'starting-strategy'='INCREMENTAL_FROM_EARLIEST_SNAPSHOT')
        """
            .formatted(folder));
    TableResult result =
        sql.session.executeSql(
            "SELECT SUM(id) FROM TUMBLE(TABLE events, DESCRIPTOR(ts), INTERVAL '1' MINUTE) GROUP BY window_start, window_end");
    try {
      sql.run("INSERT INTO serac.db.t VALUES (4, TIMESTAMP '2020-01-01 00:05:00')");
      assertEquals("+I[3]", result.collect().next().toString());
    } finally {
      result.getJobClient().orElseThrow().cancel().get();
    }
  }

  @Test
  void whatIsNotNativeRunsOnStockAndSaysWhy() throws Exception {
    Sql sql = batch();
    String insert = "INSERT INTO serac.db.t VALUES (TIME '01:02:03')";
    sql.run("CREATE TABLE serac.db.t (clock TIME)");
    assertFails("column clock has the type time", () -> sql.run(insert));
    assertFails("it reads a metadata table", () -> sql.query("SELECT * FROM serac.db.`t$files`"));
    sql.session.getConfig().set("table.exec.iceberg.use-flip27-source", "false");
    assertFails("use-flip27-source is false", () -> sql.query("SELECT * FROM serac.db.t"));
    sql.session.getConfig().set("serac.enabled", "false");
    sql.run(insert);
    sql.session
        .getConfig()
        .set("serac.enabled", "true")
        .set("serac.strict", "false")
        .set("table.exec.iceberg.use-flip27-source", "true");
    String log =
        logOf(() -> assertEquals(List.of("+I[01:02:03]"), sql.query("SELECT * FROM serac.db.t")));
    assertTrue(
        log.contains("the read of serac.db.t runs on stock Iceberg, because column clock"), log);
  }
}
