package io.serac.bench;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A query's result, with every value as text or null. */
record Answer(List<String> types, List<List<String>> rows, Ordering ordering) {
  static Answer of(Dataset<Row> query, List<Row> rows) {
    return new Answer(
        Arrays.stream(query.schema().fields()).map(field -> field.dataType().sql()).toList(),
        rows.stream().map(Answer::toText).toList(),
        Ordering.of(query.queryExecution().analyzed()));
  }

  private static List<String> toText(Row row) {
    return IntStream.range(0, row.size())
        .mapToObj(column -> Objects.toString(row.get(column), null))
        .toList();
  }
}
