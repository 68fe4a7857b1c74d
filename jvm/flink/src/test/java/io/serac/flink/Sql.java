package io.serac.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;

/** A SQL session in strict mode, with one warehouse as both the catalogs `iceberg` and `serac`. */
final class Sql {
  final TableEnvironment session;

  Sql(EnvironmentSettings mode, Map<String, String> catalogOptions) {
    session = TableEnvironment.create(mode);
    session
        .getConfig()
        .set("serac.strict", "true")
        .set("parallelism.default", "2")
        .set("table.local-time-zone", "UTC");
    String options =
        catalogOptions.entrySet().stream()
            .map(option -> ", '%s'='%s'".formatted(option.getKey(), option.getValue()))
            .collect(Collectors.joining());
    for (String type : List.of("iceberg", "serac")) {
      session.executeSql("CREATE CATALOG %s WITH ('type'='%s'%s)".formatted(type, type, options));
    }
    session.executeSql("CREATE DATABASE IF NOT EXISTS serac.db");
  }

  static Map<String, String> hadoop(Path folder) {
    return Map.of("catalog-type", "hadoop", "warehouse", folder.toString());
  }

  void run(String... statements) throws Exception {
    for (String statement : statements) {
      session.executeSql(statement).await();
    }
  }

  /** The rows, sorted as text. */
  List<String> query(String query) {
    List<String> rows = new ArrayList<>();
    session.executeSql(query).collect().forEachRemaining(row -> rows.add(row.toString()));
    Collections.sort(rows);
    return rows;
  }

  /** Runs a query with `%s` as each catalog, and returns the rows that both gave. */
  List<String> compare(String query) {
    List<String> expected = query(query.replace("%s", "iceberg"));
    assertEquals(expected, query(query.replace("%s", "serac")), query);
    return expected;
  }
}
