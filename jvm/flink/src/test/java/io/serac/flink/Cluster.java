package io.serac.flink;

import java.time.Duration;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A session cluster in this process, which notes the names of the metrics that jobs register. */
final class Cluster {
  static final Set<String> METRICS = ConcurrentHashMap.newKeySet();
  static final Queue<Map.Entry<String, Counter>> COUNTERS = new ConcurrentLinkedQueue<>();

  private Cluster() {}

  /** The sum of the counters of that name, of operators and of tasks. */
  static long total(String name) {
    return COUNTERS.stream()
        .filter(counter -> counter.getKey().equals(name))
        .mapToLong(counter -> counter.getValue().getCount())
        .sum();
  }

  /** Flink finds it through a service file. */
  public static final class Reporter implements MetricReporterFactory, MetricReporter {
    @Override
    public MetricReporter createMetricReporter(java.util.Properties properties) {
      return this;
    }

    @Override
    public void open(MetricConfig config) {}

    @Override
    public void close() {}

    @Override
    public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
      if (metric instanceof Counter counter) {
        COUNTERS.add(Map.entry(name, counter));
      }
      String identifier = group.getMetricIdentifier(name);
      if (group.getAllVariables().containsKey("<table>")) {
        METRICS.add(identifier.substring(identifier.lastIndexOf(".Iceberg")));
      }
    }

    @Override
    public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {}
  }

  static MiniCluster start() throws Exception {
    Configuration settings =
        Configuration.fromMap(
            Map.of(
                "rest.bind-address", "localhost",
                "rest.bind-port", "0",
                "taskmanager.memory.managed.size", "2 gb",
                "taskmanager.memory.network.min", "128 mb",
                "taskmanager.memory.network.max", "128 mb",
                "metrics.reporter.names.factory.class", Reporter.class.getName()));
    MiniCluster cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(settings)
                .setNumSlotsPerTaskManager(6)
                .build());
    cluster.start();
    return cluster;
  }

  /** In strict mode, with checkpoints, and restarting at once. */
  static StreamExecutionEnvironment environment(int parallelism, Duration checkpointInterval) {
    Configuration settings =
        Configuration.fromMap(
            Map.of(
                "serac.strict", "true",
                "restart-strategy.type", "fixed-delay",
                "restart-strategy.fixed-delay.attempts", "2",
                "restart-strategy.fixed-delay.delay", "0s"));
    StreamExecutionEnvironment environment = new StreamExecutionEnvironment(settings);
    return environment
        .setParallelism(parallelism)
        .enableCheckpointing(checkpointInterval.toMillis());
  }

  /** The savepoint may be null. */
  static JobID submit(MiniCluster cluster, StreamExecutionEnvironment environment, String savepoint)
      throws Exception {
    JobGraph job = environment.getStreamGraph().getJobGraph();
    if (savepoint != null) {
      job.setSavepointRestoreSettings(SavepointRestoreSettings.forPath(savepoint));
    }
    return cluster.submitJob(job).get().getJobID();
  }

  /** Whether no task has yet to start, so that a savepoint can be taken. */
  static boolean isAllRunning(MiniCluster cluster, JobID job) {
    var graph = cluster.getArchivedExecutionGraph(job).join();
    for (var task : graph.getAllExecutionVertices()) {
      if (task.getExecutionState() != ExecutionState.RUNNING
          && task.getExecutionState() != ExecutionState.FINISHED) {
        return false;
      }
    }
    return graph.getState() == JobStatus.RUNNING;
  }

  static void finish(MiniCluster cluster, JobID job) throws Exception {
    cluster.requestJobResult(job).get().toJobExecutionResult(Cluster.class.getClassLoader());
  }
}
