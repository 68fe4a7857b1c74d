package io.serac.flink;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;

/**
 * Slows a stream down until it has done what a test asked for, so that this happens in the middle
 * of a file whatever the machine's speed. It also notes whether the rows are the engine's views.
 */
final class Obstacle
    implements MapFunction<RowData, RowData>, CheckpointedFunction, CheckpointListener {
  private static final long serialVersionUID = 1L;

  static final AtomicLong ROWS = new AtomicLong();
  static final Set<Boolean> VIEWS = ConcurrentHashMap.newKeySet();
  private static volatile Plan plan;

  private int checkpoints; // those completed after a row
  private boolean hasRows;
  private long firstCheckpointWithRows = Long.MAX_VALUE;

  enum Plan {
    PASS,
    CRAWL,
    FAIL_BEFORE_COMPLETION,
    FAIL_AFTER_COMPLETION
  }

  static void expect(Plan next) {
    plan = next;
    ROWS.set(0);
    VIEWS.clear();
  }

  static boolean isOver() {
    return plan == Plan.PASS;
  }

  @Override
  public RowData map(RowData row) throws InterruptedException {
    ROWS.incrementAndGet();
    VIEWS.add(!(row instanceof GenericRowData));
    hasRows = true;
    if (plan != Plan.PASS) {
      Thread.sleep(5);
    }
    return row;
  }

  @Override
  public void initializeState(FunctionInitializationContext context) {}

  @Override
  public void snapshotState(FunctionSnapshotContext context) {
    if (hasRows) {
      firstCheckpointWithRows = Math.min(firstCheckpointWithRows, context.getCheckpointId());
    }
    failOnce(checkpoints > 0, Plan.FAIL_BEFORE_COMPLETION);
  }

  @Override
  public void notifyCheckpointComplete(long id) {
    checkpoints += id >= firstCheckpointWithRows ? 1 : 0;
    failOnce(checkpoints > 0, Plan.FAIL_AFTER_COMPLETION);
  }

  private static synchronized void failOnce(boolean isDue, Plan when) {
    if (isDue && plan == when) {
      plan = Plan.PASS;
      throw new IllegalStateException("the failure that the test asked for");
    }
  }
}
