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
 * <p>The arguments name a warehouse, and a JSON list of SQL statements. The runner prints
 * {@code @ready}, then one {@code @run} line of JSON for each statement; {@code
 * serac_bench/protocol.py} reads them.
 */
public final class QueryRunner {
  private static final ObjectMapper JSON =
      new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);

  record Success(double seconds, long shuffledBytes, Answer answer, String plan, long peakBytes) {}

  record Failure(String error) {}

  private final SparkSession spark;
  private final ShuffleMeter meter;
  private final PlainFiles files;

  /** Also made from Python, by {@code pyspark_runner.py}. */
  public QueryRunner(SparkSession spark, String warehouse) throws IOException {
    this.spark = spark;
    meter = ShuffleMeter.attach(spark.sparkContext());
    files = new PlainFiles(spark, Path.of(warehouse));
    files.createViews();
  }

  /** Runs the statements in the file that {@code arguments[1]} names. */
  public static void main(String[] arguments) throws IOException, TimeoutException {
    String[] statements = JSON.readValue(new File(arguments[1]), String[].class);
    try (SparkSession spark = SparkSession.builder().getOrCreate()) {
      QueryRunner runner = new QueryRunner(spark, arguments[0]);
      System.out.println("@ready");
      for (String statement : statements) {
        System.out.println(runner.run(statement));
      }
    }
  }

  /** Times a statement, and returns its {@code @run} line. */
  public String run(String statement) throws IOException, TimeoutException {
    long shuffledBefore = shuffledBytes();
    try {
      long start = System.nanoTime();
      Dataset<Row> query = start(statement);
      Row[] rows = (Row[]) query.collect();
      double seconds = (System.nanoTime() - start) / 1e9;
      return line(
          new Success(
              seconds,
              shuffledBytes() - shuffledBefore,
              Answer.of(query, List.of(rows)),
              query.queryExecution().executedPlan().toString(),
              peakResidentBytes()));
    } catch (Exception error) {
      if (spark.sparkContext().isStopped()) {
        throw new IllegalStateException("Spark stopped while it ran: " + statement, error);
      }
      error.printStackTrace();
      return line(new Failure(error.toString()));
    }
  }

  /** The bytes that tasks have shuffled so far. */
  public long shuffledBytes() throws TimeoutException {
    return meter.bytesWritten();
  }

  /** The {@code @run} line of work that the caller has timed, and that has no answer. */
  public String finished(double seconds, long shuffledBefore) throws IOException, TimeoutException {
    Answer none = new Answer(List.of(), List.of(), null);
    long shuffled = shuffledBytes() - shuffledBefore;
    return line(new Success(seconds, shuffled, none, "", peakResidentBytes()));
  }

  private Dataset<Row> start(String statement) throws AnalysisException, IOException {
    if (EqualityDeletes.matches(statement)) {
      return EqualityDeletes.run(spark, statement);
    }
    if (PlainFiles.matches(statement)) {
      return files.copy(statement);
    }
    return Restore.matches(statement) ? Restore.run(spark, statement) : spark.sql(statement);
  }

  private static long peakResidentBytes() throws IOException {
    String status = Files.readString(Path.of("/proc/self/status"));
    return Long.parseLong(status.replaceAll("(?s).*VmHWM:\\s*(\\d+).*", "$1")) << 10;
  }

  private static String line(Object outcome) throws JsonProcessingException {
    return "@run " + JSON.writeValueAsString(outcome);
  }
}
