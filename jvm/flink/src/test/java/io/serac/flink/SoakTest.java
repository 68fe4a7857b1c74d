package io.serac.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.serac.flink.runtime.NativeMemory;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Appends to one table, and follows it into upserts on another, for many minutes. */
@Tag("long")
@Timeout(value = 1, unit = TimeUnit.DAYS)
class SoakTest extends WarehouseTest {
  private static final int SAMPLES = 30;
  private static final Map<String, String> LITTLE_METADATA =
      Map.of(
          "write.metadata.delete-after-commit.enabled",
          "true",
          "write.metadata.previous-versions-max",
          "20");

  @Test
  void memoryStaysFlat() throws Exception {
    create("log", PAIRS, spec -> spec.bucket("id", 4), LITTLE_METADATA);
    create("latest", PAIRS, spec -> spec, LITTLE_METADATA);
    MiniCluster cluster = Cluster.start();
    StreamExecutionEnvironment environment = Cluster.environment(1, Duration.ofSeconds(5));
    DataStream<RowData> rows =
        environment.fromSource(
            new DataGeneratorSource<RowData>(
                id -> pair(id % 20_000, "text " + id),
                Long.MAX_VALUE,
                RateLimiterStrategy.perSecond(10_000),
                InternalTypeInfo.of(FlinkSchemaUtil.convert(PAIRS))),
            WatermarkStrategy.noWatermarks(),
            "numbers");
    SeracFlinkSink.forRowData(rows).tableLoader(loaderOf("log")).append();
    DataStream<RowData> followed =
        SeracSource.forRowData()
            .tableLoader(loaderOf("log"))
            .streaming(true)
            .monitorInterval(Duration.ofSeconds(2))
            .buildStream(environment);
    SeracSink.forRowData(followed)
        .tableLoader(loaderOf("latest"))
        .equalityFieldColumns(List.of("id"))
        .upsert(true)
        .append();
    JobID job = Cluster.submit(cluster, environment, null);
    long[] outsideHeap = new long[SAMPLES];
    long[] heap = new long[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
      Thread.sleep(TimeUnit.MINUTES.toMillis(Integer.getInteger("serac.soakMinutes")) / SAMPLES);
      assertEquals(JobStatus.RUNNING, cluster.getJobStatus(job).get());
      System.gc();
      var usage = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
      heap[i] = usage.getUsed() >> 20;
      outsideHeap[i] = residentMebibytes() - (usage.getCommitted() >> 20);
      System.out.printf(
          "heap %d MiB, resident outside it %d MiB, booked %d MiB%n",
          heap[i], outsideHeap[i], NativeMemory.usedBytes() >> 20);
    }
    cluster.close();
    assertEquals(Set.of(true), nativeFiles(load("log"), "main"));
    assertTrue(load("latest").history().size() > SAMPLES / 3);
    assertTrue(
        growth(heap) < 32 && growth(outsideHeap) < 32,
        growth(heap) + " and " + growth(outsideHeap) + " MiB");
  }

  /** From the middle third of the samples to the last. */
  private static double growth(long[] samples) {
    int third = SAMPLES / 3;
    return (Arrays.stream(samples, 2 * third, SAMPLES).sum()
            - Arrays.stream(samples, third, 2 * third).sum())
        / (double) third;
  }

  private static long residentMebibytes() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/status")).stream()
            .filter(line -> line.startsWith("VmRSS"))
            .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
            .sum()
        >> 10;
  }
}
