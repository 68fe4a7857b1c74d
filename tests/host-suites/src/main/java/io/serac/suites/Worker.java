package io.serac.suites;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Properties;
import java.util.TimeZone;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;

/**
 * Runs a suite for each {@link Request} on standard input, and {@link Report}s on standard output.
 */
public final class Worker {
  private Worker() {}

  public static void main(String[] arguments) throws IOException {
    Report report = new Report(System.out);
    System.setOut(System.err);
    LocalFiles.avoidProcesses();
    BufferedReader input =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      run(new ObjectMapper().readValue(line, Request.class), report);
      report.suiteEnded();
    }
    // Suites leave threads behind.
    System.exit(0);
  }

  private static void run(Request request, Report report) {
    Properties properties = (Properties) System.getProperties().clone();
    TimeZone zone = TimeZone.getDefault();
    // Every SparkConf reads these.
    System.setProperty("spark.extraListeners", Probe.class.getName());
    if (!request.stock()) {
      System.setProperty("spark.plugins", "io.serac.spark.SeracPlugin");
    }
    try {
      if (request.host().equals("iceberg")) {
        IcebergSuite.run(request, report);
      } else {
        SparkSuite.run(request, report);
      }
    } catch (Exception | LinkageError | AssertionError failure) {
      report.suiteFailed(failure);
    } finally {
      Probe.activeContext().ifPresent(SparkContext::stop);
      SparkSession.clearActiveSession();
      SparkSession.clearDefaultSession();
      System.setProperties(properties);
      TimeZone.setDefault(zone);
    }
  }
}
