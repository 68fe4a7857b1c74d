package io.serac.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.iceberg.DistributionMode;

/** Usage: Benchmark TPCH_WAREHOUSE NAMES. Prints a table; docs/benchmarks.md has the method. */
public final class Benchmark {
  private static final int WARM_UPS = 2;
  private static final int RUNS = 5;

  private Benchmark() {}

  public static void main(String[] arguments) throws Exception {
    try (Warehouse warehouse = new Warehouse()) {
      System.out.println("| Workload | stock | serac | Speed-up |\n|---|---:|---:|---:|");
      for (var workload : workloads(warehouse, Path.of(arguments[0])).entrySet()) {
        if (arguments[1].isEmpty() || workload.getKey().matches(arguments[1])) {
          compare(workload.getKey(), workload.getValue().call());
        }
      }
    }
  }

  private static Map<String, Callable<Workload>> workloads(Warehouse warehouse, Path tpch)
      throws IOException {
    Map<String, Callable<Workload>> all = new LinkedHashMap<>();
    all.put("read", () -> Components.read(warehouse));
    all.put("write", () -> Components.write(warehouse));
    all.put("destinations", Components::destinations);
    all.put("copy", () -> Jobs.copy(warehouse, tpch));
    all.put("upsert", () -> Jobs.upsert(warehouse));
    all.put("checkpoint", () -> Jobs.checkpoint(warehouse));
    all.put("routing-forward", () -> Jobs.routing(warehouse, null));
    all.put("routing-shuffled", () -> Jobs.routing(warehouse, DistributionMode.NONE));
    Nexmark nexmark = new Nexmark(warehouse);
    for (String name : Nexmark.statements().keySet()) {
      if (name.startsWith("q")) {
        all.put("nexmark-" + name, () -> nexmark.query(name));
      }
    }
    return all;
  }

  private static void compare(String name, Workload workload) throws Exception {
    Object expected = workload.run(false).answer().call();
    Object actual = workload.run(true).answer().call();
    if (!expected.equals(actual)) {
      throw new IllegalStateException(name + ": stock gave " + expected + ", Serac " + actual);
    }
    double[] stock = new double[RUNS];
    double[] serac = new double[RUNS];
    for (int run = 1 - WARM_UPS; run < RUNS; run++) {
      System.gc();
      stock[Math.max(run, 0)] = workload.run(false).seconds();
      System.gc();
      serac[Math.max(run, 0)] = workload.run(true).seconds();
    }
    Arrays.sort(stock);
    Arrays.sort(serac);
    System.out.printf(
        Locale.ROOT,
        "| %s | %s | %s | %.2fx |%n",
        name,
        summary(stock),
        summary(serac),
        stock[RUNS / 2] / serac[RUNS / 2]);
  }

  private static String summary(double[] sorted) {
    return String.format(
        Locale.ROOT, "%.3g (%.3g to %.3g)", sorted[RUNS / 2], sorted[0], sorted[RUNS - 1]);
  }
}
