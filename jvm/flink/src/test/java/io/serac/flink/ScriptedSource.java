package io.serac.flink;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.functions.source.legacy.RichParallelSourceFunction;
import org.apache.flink.table.data.RowData;

/** Two splits, which get their rows, end and fail just when a test says so. */
@SuppressWarnings("deprecation")
final class ScriptedSource extends RichParallelSourceFunction<RowData>
    implements CheckpointedFunction, CheckpointListener {
  private static final long serialVersionUID = 1L;

  static final List<List<RowData>> SPLITS =
      List.of(new CopyOnWriteArrayList<>(), new CopyOnWriteArrayList<>());
  static final Set<Integer> ENDED = ConcurrentHashMap.newKeySet();
  static final AtomicInteger EMITTED = new AtomicInteger();
  static final AtomicInteger SNAPSHOTS = new AtomicInteger();
  static final AtomicReference<Moment> FAILURE = new AtomicReference<>();

  enum Moment {
    /** When it has emitted all that it has. Both splits end with that. */
    LAST_ROW,
    SNAPSHOT,
    COMPLETION
  }

  private transient ListState<int[]> state;
  private transient List<int[]> positions; // each a split and a row
  private volatile boolean isCancelled;

  static void reset() {
    SPLITS.forEach(List::clear);
    ENDED.clear();
    EMITTED.set(0);
    FAILURE.set(null);
  }

  @Override
  public void initializeState(FunctionInitializationContext context) throws Exception {
    state =
        context
            .getOperatorStateStore()
            .getListState(new ListStateDescriptor<>("positions", int[].class));
    positions = new ArrayList<>();
    state.get().forEach(positions::add);
    if (!context.isRestored()) {
      positions.add(new int[] {getRuntimeContext().getTaskInfo().getIndexOfThisSubtask(), 0});
    }
  }

  @Override
  public void run(SourceContext<RowData> context) throws InterruptedException {
    boolean hasEnded = false;
    while (!hasEnded && !isCancelled) {
      Thread.sleep(5);
      hasEnded = positions.stream().allMatch(position -> ENDED.contains(position[0]));
      synchronized (context.getCheckpointLock()) {
        for (int[] position : positions) {
          for (List<RowData> rows = SPLITS.get(position[0]); position[1] < rows.size(); ) {
            context.collect(rows.get(position[1]++));
            EMITTED.incrementAndGet();
          }
        }
      }
      failOnce(Moment.LAST_ROW);
    }
  }

  @Override
  public void snapshotState(FunctionSnapshotContext context) throws Exception {
    failOnce(Moment.SNAPSHOT);
    state.update(positions);
    SNAPSHOTS.incrementAndGet();
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) {
    failOnce(Moment.COMPLETION);
  }

  private static void failOnce(Moment now) {
    if (FAILURE.compareAndSet(now, null)) {
      ENDED.addAll(List.of(0, 1));
      throw new IllegalStateException("the failure that the test asked for");
    }
  }

  @Override
  public void cancel() {
    isCancelled = true;
  }
}
