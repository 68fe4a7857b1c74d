package io.serac.flink.stream;

import java.io.Serializable;
import java.util.ArrayList;
import org.apache.flink.core.memory.ManagedMemoryUseCase;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.streaming.api.graph.StreamConfig;

/**
 * An operator's part of its slot's managed memory.
 *
 * <p>Flink's window aggregates declare a weight of 50 or 100, and fail to open with too little. So
 * other native operators declare just 1, and all of them then share their weights evenly.
 *
 * @param windowWeights of the statement's native window aggregates
 * @param others how many other native operators with state it has
 */
public record MemoryShare(int ownWeight, ArrayList<Integer> windowWeights, int others)
    implements Serializable {
  /**
   * What Flink's own window aggregate takes at most when it opens, although it then gets no rows.
   */
  private static final long IDLE_WINDOW_BYTES = 16 << 20;

  long bytes(Environment environment, StreamConfig operator) {
    double fraction =
        operator.getManagedMemoryFractionOperatorUseCaseOfSlot(
            ManagedMemoryUseCase.OPERATOR,
            environment.getJobConfiguration(),
            environment.getTaskManagerInfo().getConfiguration(),
            environment.getUserCodeClassLoader().asClassLoader());
    long unit = (long) (environment.getMemoryManager().getMemorySize() * fraction / ownWeight);
    long ofWindows =
        windowWeights.stream()
            .mapToLong(weight -> Math.max(0, unit * weight - IDLE_WINDOW_BYTES))
            .sum();
    return (ofWindows + unit * others) / (windowWeights.size() + others);
  }
}
