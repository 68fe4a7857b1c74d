package io.serac.bench;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Times queries in whatever Spark it is submitted to.
 *
 * <p>The one argument names a JSON list of SQL statements. The runner prints {@code @ready}, then
 * one {@code @run} line of JSON for each statement; {@code serac_bench/protocol.py} reads them.
 */
public final class QueryRunner {
  private static final ObjectMapper JSON =
      new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);

  record Success(double seconds, long shuffledBytes, Answer answer, String plan, long peakBytes) {}

  record Failure(String error) {}

  private QueryRunner() {}

  /** Runs the statements in the file that {@code arguments[0]} names. */
  public static void main(String[] arguments) throws IOException, TimeoutException {
    String[] statements = JSON.readValue(new File(arguments[0]), String[].class);
    try (SparkSession spark = SparkSession.builder().getOrCreate()) {
      ShuffleMeter meter = ShuffleMeter.attach(spark.sparkContext());
      System.out.println("@ready");
      for (String statement : statements) {
        Object outcome = run(spark, meter, statement);
        if (spark.sparkContext().isStopped()) {
          throw new IllegalStateException("Spark stopped while it ran: " + statement);
        }
        report(outcome);
      }
    }
  }

  private static Object run(SparkSession spark, ShuffleMeter meter, String statement)
      throws TimeoutException {
    long shuffledBefore = meter.bytesWritten();
    try {
      long start = System.nanoTime();
      Dataset<Row> query = start(spark, statement);
      Row[] rows = (Row[]) query.collect();
      double seconds = (System.nanoTime() - start) / 1e9;
      return new Success(
          seconds,
          meter.bytesWritten() - shuffledBefore,
          Answer.of(query, List.of(rows)),
          query.queryExecution().executedPlan().toString(),
          peakResidentBytes());
    } catch (Exception error) {
      error.printStackTrace();
      return new Failure(error.toString());
    }
  }

  private static Dataset<Row> start(SparkSession spark, String statement)
      throws AnalysisException, IOException {
    if (EqualityDeletes.matches(statement)) {
      return EqualityDeletes.run(spark, statement);
    }
    return Restore.matches(statement) ? Restore.run(spark, statement) : spark.sql(statement);
  }

  private static long peakResidentBytes() throws IOException {
    String status = Files.readString(Path.of("/proc/self/status"));
    return Long.parseLong(status.replaceAll("(?s).*VmHWM:\\s*(\\d+).*", "$1")) << 10;
  }

  private static void report(Object outcome) throws JsonProcessingException {
    System.out.println("@run " + JSON.writeValueAsString(outcome));
  }
}
