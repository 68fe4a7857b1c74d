package io.serac.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.iceberg.DistributionMode;

/**
 * Usage: Benchmark TPCH_WAREHOUSE NAMES EVENTS RUNS. Prints a table; docs/benchmarks.md has the
 * method.
 */
public final class Benchmark {
  private static final Map<String, String> BACKENDS =
      new TreeMap<>(Map.of("heap", "hashmap", "rocksdb", "rocksdb"));

  private Benchmark() {}

  public static void main(String[] arguments) throws Exception {
    try (Warehouse warehouse = new Warehouse()) {
      System.out.println(
          "| Workload | stock | serac | Speed-up | In CPU time |\n|---|---:|---:|---:|---:|");
      Map<String, List<double[]>> nexmark = new LinkedHashMap<>();
      for (var workload :
          workloads(warehouse, Path.of(arguments[0]), Integer.parseInt(arguments[2])).entrySet()) {
        String name = workload.getKey();
        if (arguments[1].isEmpty() || name.matches(arguments[1])) {
          double[] ratios =
              compare(name, workload.getValue().call(), Integer.parseInt(arguments[3]));
          if (name.startsWith("nexmark")) {
            nexmark
                .computeIfAbsent(name.replaceAll("-q.*", ""), group -> new ArrayList<>())
                .add(ratios);
          }
        }
      }
      nexmark.forEach(
          (group, ratios) ->
              System.out.printf(
                  Locale.ROOT,
                  "| %s, geometric mean of %d | | | %.2fx | %.2fx |%n",
                  group,
                  ratios.size(),
                  mean(ratios, 0),
                  mean(ratios, 1)));
    }
  }

  private static Map<String, Callable<Workload>> workloads(
      Warehouse warehouse, Path tpch, int events) throws IOException {
    Map<String, Callable<Workload>> all = new LinkedHashMap<>();
    all.put("read", () -> Components.read(warehouse));
    all.put("write", () -> Components.write(warehouse));
    all.put("destinations", Components::destinations);
    all.put("copy", () -> Jobs.copy(warehouse, tpch));
    all.put("upsert", () -> Jobs.upsert(warehouse));
    all.put("checkpoint", () -> Jobs.checkpoint(warehouse));
    all.put("routing-forward", () -> Jobs.routing(warehouse, null));
    all.put("routing-shuffled", () -> Jobs.routing(warehouse, DistributionMode.NONE));
    Nexmark nexmark = new Nexmark(warehouse, events);
    for (var backend : BACKENDS.entrySet()) {
      for (String name : Nexmark.statements().keySet()) {
        if (name.startsWith("q")) {
          all.put(
              "nexmark-" + backend.getKey() + "-" + name,
              () -> nexmark.query(name, backend.getValue()));
        }
      }
    }
    return all;
  }

  /** Prints a row, and returns its two ratios. */
  private static double[] compare(String name, Workload workload, int runs) throws Exception {
    Object expected = workload.answer(false);
    Object actual = workload.answer(true);
    if (!expected.equals(actual)) {
      throw new IllegalStateException(name + ": stock gave " + expected + ", Serac " + actual);
    }
    double[][] seconds = new double[2][runs];
    double[][] cpu = new double[2][runs];
    for (int run = runs > 1 ? -1 : 0; run < runs; run++) {
      for (int engine = 0; engine < 2; engine++) {
        System.gc();
        long before = cpuNanos();
        seconds[engine][Math.max(run, 0)] = workload.run(engine == 1).seconds();
        cpu[engine][Math.max(run, 0)] = cpuNanos() - before;
      }
    }
    Stream.of(seconds[0], seconds[1], cpu[0], cpu[1]).forEach(Arrays::sort);
    double[] ratios = {
      seconds[0][runs / 2] / seconds[1][runs / 2], cpu[0][runs / 2] / cpu[1][runs / 2]
    };
    System.out.printf(
        Locale.ROOT,
        "| %s | %s | %s | %.2fx | %.2fx |%n",
        name,
        summary(seconds[0]),
        summary(seconds[1]),
        ratios[0],
        ratios[1]);
    return ratios;
  }

  private static long cpuNanos() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
  }

  private static double mean(List<double[]> ratios, int column) {
    return Math.exp(
        ratios.stream().mapToDouble(row -> Math.log(row[column])).average().orElseThrow());
  }

  private static String summary(double[] sorted) {
    return String.format(
        Locale.ROOT,
        "%.3g (%.3g to %.3g)",
        sorted[sorted.length / 2],
        sorted[0],
        sorted[sorted.length - 1]);
  }
}
