package io.serac.bench;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * An online auction, after the Nexmark benchmark. Of every 50 events one is a new person, three are
 * new auctions and the rest are bids, most of which go to a few recent auctions and come from a few
 * recent people.
 */
final class Nexmark {
  private static final List<String> TABLES = List.of("person", "auction", "bid");
  private static final int FILES = 8; // of each table
  private static final int ROUND_EVENTS = 50;
  private static final int AUCTIONS = 3;
  private static final int BIDS = 46;
  private static final long START_MILLIS = 1_700_000_000_000L;
  private static final long ROUND_MILLIS = 5;
  private static final long FIRST_ID = 1000;

  private final Warehouse warehouse;
  private final Random random = new Random(1);
  private final int rounds;
  private boolean isFilled;

  Nexmark(Warehouse warehouse, int events) {
    this.warehouse = warehouse;
    rounds = events / ROUND_EVENTS / FILES * FILES;
  }

  /** Each statement of the file, by the first word of the comment above it. */
  static Map<String, String> statements() throws IOException {
    Map<String, String> statements = new LinkedHashMap<>();
    try (InputStream file = Nexmark.class.getResourceAsStream("/nexmark.sql")) {
      for (String statement :
          new String(file.readAllBytes(), StandardCharsets.UTF_8).split(";\n+")) {
        statements.put(statement.split("[ :\n]")[1], statement);
      }
    }
    return statements;
  }

  /** A query as a stream, on a state backend. */
  Workload query(String name, String backend) throws IOException {
    Map<String, String> statements = statements();
    if (!isFilled) {
      fill(statements);
      isFilled = true;
    }
    List<String> tables =
        TABLES.stream().map(table -> withWatermarks(table, statements.get(table))).toList();
    return new StreamQuery(
        tables, statements.get(name), backend, warehouse.folder.resolve("checkpoints"));
  }

  /** Files are handed out by their times, so no row is late. */
  private String withWatermarks(String table, String definition) {
    return definition.substring(0, definition.lastIndexOf(')'))
        + """
        , WATERMARK FOR ts AS ts - INTERVAL '4' SECOND)
        WITH ('connector'='$connector', 'catalog-name'='here', 'catalog-type'='hadoop', 'warehouse'='%s',
          'catalog-database'='db', 'catalog-table'='%s', 'watermark-column'='ts')
        """
            .formatted(warehouse.folder.toString().replace("'", "''"), table);
  }

  private void fill(Map<String, String> statements) throws IOException {
    TableEnvironment session = warehouse.sql(false, EnvironmentSettings.inBatchMode());
    TABLES.forEach(table -> session.executeSql(statements.get(table)));
    Events.fill(load("person"), rounds, FILES, this::person);
    Events.fill(load("auction"), rounds * AUCTIONS, FILES, this::auction);
    Events.fill(load("bid"), rounds * BIDS, FILES, this::bid);
  }

  private Table load(String name) {
    return warehouse.catalog.loadTable(TableIdentifier.of("db", name));
  }

  private RowData person(long round) {
    return row(
        FIRST_ID + round,
        letters(6) + " " + letters(7),
        letters(7) + "@example.com",
        "%016d".formatted(random.nextLong(10_000_000_000_000_000L)),
        oneOf("Phoenix", "Los Angeles", "Boise", "Portland", "Bend", "Seattle", "Cheyenne"),
        oneOf("AZ", "CA", "ID", "OR", "WA", "WY"),
        time(round),
        letters(120));
  }

  private RowData auction(long number) {
    long round = number / AUCTIONS;
    long opening = price();
    return row(
        FIRST_ID + number,
        letters(20),
        letters(100),
        opening,
        opening + price(),
        time(round),
        time(round + 1 + random.nextInt(200)),
        recent(round, 1000, 4),
        10L + random.nextInt(5),
        letters(330));
  }

  private RowData bid(long number) {
    long round = number / BIDS;
    int channel = random.nextInt(10_000);
    boolean isHot = random.nextBoolean();
    String url =
        "https://example.com/%s/%s/%s/item.htm?query=1"
            .formatted(letters(4), letters(4), letters(4));
    return row(
        recent(round * AUCTIONS, 100, 2),
        recent(round, 1000, 4),
        price(),
        isHot ? oneOf("Google", "Facebook", "Baidu", "Apple") : "channel-" + channel,
        isHot || channel % 10 == 0 ? url : url + "&channel_id=" + channel,
        time(round),
        letters(60));
  }

  /**
   * One in `odds` picks any of the latest ids, and the others the hot one of the latest hundred.
   */
  private long recent(long latest, int active, int odds) {
    return FIRST_ID
        + (random.nextInt(odds) > 0
            ? latest / 100 * 100
            : Math.max(0, latest - random.nextInt(active)));
  }

  private long price() {
    return Math.round(Math.pow(10, random.nextDouble() * 6) * 100);
  }

  private static TimestampData time(long round) {
    return TimestampData.fromEpochMillis(START_MILLIS + round * ROUND_MILLIS);
  }

  private String oneOf(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private String letters(int count) {
    return new String(random.ints(count, 'a', 'z' + 1).toArray(), 0, count);
  }

  private static RowData row(Object... values) {
    return GenericRowData.of(
        Arrays.stream(values)
            .map(value -> value instanceof String text ? StringData.fromString(text) : value)
            .toArray());
  }
}
