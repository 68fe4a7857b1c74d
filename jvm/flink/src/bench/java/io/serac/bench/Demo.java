package io.serac.bench;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;

/** Runs one SQL job through Iceberg's catalog and through Serac's, and compares. */
public final class Demo {
  private static final int ROWS = 4_000_000;
  private static final int ROUNDS = 3;
  private static final String JOB =
      "CREATE TABLE `result` AS SELECT * FROM events WHERE category > 2";

  private Demo() {}

  public static void main(String[] arguments) throws Exception {
    try (Warehouse warehouse = new Warehouse()) {
      System.out.printf(
          "Writing %,d events, then running on a local Flink cluster:%n  %s%n", ROWS, JOB);
      Events.fill(
          warehouse.create("events", Events.SCHEMA, Events.BUCKETS),
          ROWS,
          2,
          i -> Events.row(i, i));
      Set<Object> answers = new HashSet<>();
      for (int round = 1; round <= ROUNDS; round++) {
        for (String type : List.of("iceberg", "serac")) {
          TableEnvironment session =
              warehouse.sql(type.equals("serac"), EnvironmentSettings.inBatchMode());
          Workload.Run run = warehouse.createResult(session, JOB);
          Object answer = run.answer().call();
          answers.add(answer);
          // The engines share a JVM, which whichever runs first warms up for the other.
          String time = round == 1 ? "warm-up" : String.format("%5.1f s", run.seconds());
          System.out.printf("%-16s %s   %s%n", "'type'='" + type + "'", time, answer);
        }
      }
      if (answers.size() > 1) {
        throw new IllegalStateException("the answers differ");
      }
      System.out.println("Stock Iceberg reads the same rows from each result.");
    }
  }
}
