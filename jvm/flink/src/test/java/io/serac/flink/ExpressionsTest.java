package io.serac.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random expressions over awkward values, against Flink's. SERAC_SEEDS=20 tries more of them. */
class ExpressionsTest extends StreamTest {
  private static final int ROWS = 1500;

  /**
   * The forms of each kind of value, whose parts are kinds in braces: booleans, integers, exact and
   * approximate numbers, strings, timestamps and dates. The first line of each has no parts.
   */
  private static final Map<Character, List<List<String>>> FORMS =
      Map.of(
          'b',
          forms(
              "f",
              "{i} = {i}; {i} <> {n}; {n} < {n}; {n} >= {i}; {a} <= {a}; {a} > {i}; {a} = {a}; {a} < {n}; {s} = {s}; {s} > {s}; {t} < {t}; {t} = {t}; {d} >= {d}; {b} = {b}; "
                  + "{b} AND {b}; {b} OR {b}; NOT {b}; {b} IS TRUE; {b} IS NOT FALSE; {b} IS NOT TRUE; {b} IS FALSE; {i} IS NULL; {s} IS NOT NULL; {i} IS DISTINCT FROM {i}; "
                  + "{i} IN (1, 2, 5, -3); {i} NOT IN (0, 7); {i} BETWEEN -2 AND 11; {n} BETWEEN 0.5 AND 12; {a} BETWEEN 1 AND 9; t IN ('a', 'x1', 'xx2'); g NOT IN ('a', ''); "
                  + "k IN (1, 3) OR k IS NULL; {s} LIKE 'x%'; {s} LIKE '%x%1'; {s} LIKE '%7%'; REGEXP({s}, '^x{2,}[0-3]$|e\\s'); CAST({i} AS BOOLEAN)"),
          'i',
          forms(
              "k; v; id; CAST(k AS TINYINT); CAST(v AS SMALLINT); 3; -7",
              "{i} + {i}; {i} - {i}; {i} * {i}; -{i}; ABS({i}); {i} / 3; {i} / NULLIF(k, 0); MOD({i}, 7); MOD(v, NULLIF(k, 0)); CAST({i} AS INT); CAST({i} AS BIGINT); CAST({a} AS INT); CAST({a} AS BIGINT); "
                  + "CAST({n} AS BIGINT); CAST({b} AS INT); CAST(CAST({i} AS STRING) AS BIGINT); CHAR_LENGTH({s}); HOUR({t}); MINUTE({t}); SECOND({t}); YEAR({t}); MONTH({d}); QUARTER({d}); "
                  + "EXTRACT(DAY FROM {t}); CASE WHEN {b} THEN {i} ELSE {i} END; COALESCE({i}, {i}); CASE WHEN k <> 0 THEN v / k END"),
          'n',
          forms(
              "m; w; 0.908; 12.5",
              "m + {n}; {n} - m; m * {n}; k * {n}; m + {i}; m / NULLIF(k, 0); m / 7.5; w / 3; -{n}; ABS({n}); CAST({n} AS DECIMAL(38, 1)); CAST(k AS DECIMAL(12, 2)); CASE WHEN {b} THEN m ELSE w END; COALESCE(m, 1.5)"),
          'a',
          forms(
              "d; r; 2.5e0",
              "{a} + {a}; {a} - {i}; {a} * {a}; {a} / {a}; {a} * m; -{a}; ABS({a}); CAST({i} AS FLOAT); CAST({i} AS DOUBLE); CAST(m AS DOUBLE); CAST(w AS DOUBLE); CAST({a} AS FLOAT); IF({b}, d, d * 2)"),
          's',
          forms(
              "t; g",
              "LOWER({s}); UPPER({s}); {s} || {s}; CONCAT({s}, '/', {s}); SUBSTRING({s} FROM 2); SUBSTR({s}, k, 3); SUBSTRING({s} FROM 1 FOR k); TRIM({s}); TRIM(LEADING ' ' FROM {s}); REPLACE({s}, 'x', {s}); REPLACE({s}, g, '-'); "
                  + "SPLIT_INDEX({s}, ' ', 1); SPLIT_INDEX({s}, 'xx', k - 1); SPLIT_INDEX({s}, g, 0); REGEXP_EXTRACT({s}, '(x+?)([0-2])?', 1); REGEXP_EXTRACT({s}, '([a-m]*)\\d|(7)', 1); CAST({i} AS STRING); CAST({n} AS STRING); "
                  + "DATE_FORMAT({t}, 'yyyy-MM-dd HH:mm:ss.SSS'); DATE_FORMAT({t}, 'yy/MM'); CASE WHEN {b} THEN {s} WHEN {b} THEN 'one' ELSE 'other' END; COALESCE({s}, 'none'); IFNULL(t, g)"),
          't',
          forms(
              "ts; us",
              "{t} + INTERVAL '90' MINUTE; {t} - INTERVAL '1.5' SECOND; CAST({t} AS TIMESTAMP(3)); CAST({t} AS TIMESTAMP(0)); CAST({t} AS TIMESTAMP(9)); CAST({d} AS TIMESTAMP(3)); FLOOR({t} TO HOUR); FLOOR({t} TO DAY); COALESCE(us, TIMESTAMP '2020-02-29 01:02:03.000004')"),
          'd',
          forms("dt", "CAST({t} AS DATE); COALESCE({d}, DATE '2024-02-29')"));

  private static final List<List<Object>> AWKWARD =
      List.of(
          List.of(0L),
          List.of(0, -1, Integer.MIN_VALUE, Integer.MAX_VALUE),
          texts(" ", "İß", "a\nb", "xx", "😀"),
          List.of(Long.MIN_VALUE, 1L << 53 | 1),
          List.of(Double.NaN, -0.0, Double.POSITIVE_INFINITY, 1e300, 0.1),
          List.of(Float.NaN, -0.0f, Float.MAX_VALUE, 0.1f),
          List.of(DecimalData.fromUnscaledLong(-9_999_999_999L, 10, 2), DecimalData.zero(10, 2)),
          List.of(DecimalData.fromBigDecimal(new BigDecimal("-0.0005"), 30, 4)),
          texts("", " X y ", "xxxx", "\uFFFD", "7\0"),
          List.of(true),
          List.of(-1, -719_000, 0, 2_932_896),
          List.of(TimestampData.fromEpochMillis(-1), TimestampData.fromEpochMillis(0)),
          List.of(
              TimestampData.fromEpochMillis(-86_400_001, 5000),
              TimestampData.fromEpochMillis(0, 1000)));

  private static List<Object> texts(String... texts) {
    return Stream.of(texts).<Object>map(StringData::fromString).toList();
  }

  private static List<List<String>> forms(String leaves, String calls) {
    return List.of(List.of(leaves.split("; ")), List.of(calls.split("; ")));
  }

  private static String expand(String form, int depth, Random random) {
    return Pattern.compile("\\{([a-z])}")
        .matcher(form)
        .replaceAll(
            part -> {
              List<String> choices =
                  FORMS.get(part.group(1).charAt(0)).get(random.nextInt(depth + 1) == 0 ? 0 : 1);
              return Matcher.quoteReplacement(
                  "("
                      + expand(
                          choices.get(random.nextInt(choices.size())),
                          Math.max(0, depth - 1),
                          random)
                      + ")");
            });
  }

  private void fillAwkwardly(Random random) throws IOException {
    List<RowData> rows = new ArrayList<>();
    for (int id = 0; id < ROWS; id++) {
      GenericRowData row = event(random, id, 0);
      row.setField(
          2,
          StringData.fromString(List.of("a", "seven 7", "x", "a much longer group").get(id % 4)));
      row.setField(11, TimestampData.fromEpochMillis(random.nextLong(1L << 42)));
      row.setField(
          12,
          TimestampData.fromEpochMillis(random.nextLong(1L << 42), random.nextInt(1000) * 1000));
      int field = 1 + random.nextInt(3 * AWKWARD.size());
      if (field < AWKWARD.size()) {
        row.setField(
            field,
            random.nextInt(5) == 0
                ? null
                : AWKWARD.get(field).get(random.nextInt(AWKWARD.get(field).size())));
      }
      rows.add(row);
    }
    append(create("events", SCHEMA, spec -> spec, Map.of()), rows);
  }

  /** Every form is in some query, three to each, with random parts. */
  @ParameterizedTest
  @MethodSource("io.serac.flink.OperatorsTest#seeds")
  void randomExpressionsGiveTheSameValues(int seed) throws Exception {
    Random random = new Random(seed);
    fillAwkwardly(random);
    List<String> forms =
        new ArrayList<>(
            new TreeMap<>(FORMS).values().stream().flatMap(kind -> kind.get(1).stream()).toList());
    Collections.shuffle(forms, random);
    Map<String, String> queries = new LinkedHashMap<>();
    for (int i = 0; i < forms.size(); i += 3) {
      String outputs =
          IntStream.range(i, Math.min(i + 3, forms.size()))
              .mapToObj(place -> expand(forms.get(place), seed % 3, random) + " c" + place)
              .collect(Collectors.joining(", "));
      String query =
          "SELECT id, "
              + outputs
              + " FROM plain"
              + (i % 2 == 0 ? "" : expand(" WHERE {b} OR MOD(id, 3) = 0", 2, random));
      queries.put(query, query);
    }
    var expected = new Job(false, 1).run(queries);
    Cluster.COUNTERS.clear();
    assertSame(expected, new Job(true, 1).run(queries), (name, changes) -> changes);
    long deferred = Cluster.total("seracDeferredRows");
    assertTrue(
        deferred > 0 && deferred < queries.size() * ROWS / 4,
        deferred + " rows were left to Flink");
  }

  @Test
  void errorsAreFlinksOwn() throws Exception {
    fillAwkwardly(new Random(1));
    for (String failing :
        List.of(
            "v + id / k FROM plain WHERE v IS NULL OR k <> 0",
            "id FROM plain WHERE f AND MOD(id, k) = 1",
            "CAST(t AS INT) FROM plain")) {
      List<String> causes = new ArrayList<>();
      for (boolean isSerac : List.of(false, true)) {
        Throwable error =
            assertThrows(
                Exception.class,
                () -> new Job(isSerac, 1).run(Map.of("failing", "SELECT " + failing)),
                failing);
        while (error.getCause() != null) {
          error = error.getCause();
        }
        causes.add(error + " after " + ScriptedTables.RECEIVED.get());
      }
      assertEquals(causes.get(0), causes.get(1));
    }
  }

  /** Flink's operators keep the digits that a source gives beyond a column's type. */
  @Test
  void timesFinerThanTheirTypeSurvive() throws Exception {
    fillAwkwardly(new Random(1));
    List<Map<String, List<String>>> results = new ArrayList<>();
    for (boolean isSerac : List.of(false, true)) {
      Job job = new Job(isSerac, 1);
      job.session.executeSql("ALTER TABLE plain MODIFY us TIMESTAMP(3)");
      results.add(job.run(Map.of("times", "SELECT id + 1 n, us FROM plain")));
    }
    assertSame(results.get(0), results.get(1), (name, changes) -> changes);
  }

  @Test
  void nestedValuesPassAndTheirFieldsAreRead() throws Exception {
    fill(1, 500, 0);
    String nested =
        "SELECT id, k, CAST(ROW(t, ROW(w, us)) AS ROW<t STRING, q ROW<w DECIMAL(30, 4), us TIMESTAMP(6)>>) p, ARRAY[v, id] a, MAP[id, t] e FROM changes";
    List<Map<String, List<String>>> results = new ArrayList<>();
    for (boolean isSerac : List.of(false, true)) {
      Job job = new Job(isSerac, 2, "serac.strict=false");
      job.session.executeSql("CREATE VIEW nested AS " + nested);
      Map<String, String> queries =
          Map.of(
              "nested",
              "SELECT x.a, x.e, x.p, x.p.q.w + y.v s, x.p.q.us, UPPER(x.p.t) u FROM nested x JOIN others y ON x.k = y.k");
      String plan = job.session.explainSql(queries.get("nested"));
      assertEquals(isSerac, plan.contains("SeracCalc(select=[a, e, p"), plan);
      results.add(job.run(queries));
    }
    assertSame(results.get(0), results.get(1), (name, changes) -> finalTable(name, changes, true));
  }
}
