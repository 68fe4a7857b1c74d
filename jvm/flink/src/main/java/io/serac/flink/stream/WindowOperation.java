package io.serac.flink.stream;

import io.serac.proto.StreamOperator;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.InternalTimerServiceImpl;
import org.apache.flink.streaming.api.operators.Triggerable;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.operators.window.tvf.common.WindowAggOperator;
import org.apache.flink.table.types.logical.RowType;

/**
 * A window aggregate that keeps state. The engine has the timers that were set since it last saved.
 * Older ones are in Flink's timer service, which is made to hand them to the engine when they are
 * due, before Flink's operator sees the watermark.
 *
 * @param <W> what names a window in Flink's state and timers
 */
abstract class WindowOperation<W> extends StatefulOperation
    implements Triggerable<BinaryRowData, W> {
  static final String ACCUMULATORS = "window-aggs";

  private static final long serialVersionUID = 1L;
  private static final int MOST_DUE_KEYS = 2048;

  private final TypeSerializer<W> windows;
  transient InternalTimerServiceImpl<?, W> timers;
  private transient Runs dueKeys;
  private transient long dueTime;
  private transient long lateRows;

  WindowOperation(
      StreamOperator.Builder plan, TypeSerializer<W> windows, RowType output, RowType input) {
    super(plan, List.of(), output, input);
    this.windows = windows;
  }

  /** The service calls whoever asked for it first. */
  @Override
  final void open() throws Exception {
    timers =
        (InternalTimerServiceImpl<?, W>)
            stock.getInternalTimerService("window-timers", windows, this);
    dueKeys = new Runs();
    super.open();
    super.advance(timers.currentWatermark());
  }

  @Override
  final void advance(long watermark) throws Exception {
    if (engine != null && watermark > timers.currentWatermark()) {
      timers.advanceWatermark(watermark);
      fireDueKeys();
      super.advance(watermark);
    }
  }

  @Override
  @SuppressWarnings("unchecked")
  public final void onEventTime(InternalTimer<BinaryRowData, W> timer) throws Exception {
    if (engine == null) {
      ((Triggerable<BinaryRowData, W>) stock).onEventTime(timer);
      return;
    }
    if (timer.getTimestamp() != dueTime || dueKeys.count() == MOST_DUE_KEYS) {
      fireDueKeys();
    }
    dueTime = timer.getTimestamp();
    dueKeys.add(timer.getKey());
  }

  private void fireDueKeys() {
    if (dueKeys.count() > 0) {
      Batch keys = dueKeys.take();
      engine.fire(dueTime + 1, keys.bytes, keys.size);
    }
  }

  @Override
  public final void onProcessingTime(InternalTimer<BinaryRowData, W> timer) {
    throw new IllegalStateException("a window of event time has no such timers");
  }

  @Override
  final void afterRows() {
    long total = engine.lateRows();
    ((WindowAggOperator<?, ?>) stock).getNumLateRecordsDropped().inc(total - lateRows);
    lateRows = total;
  }
}
