package io.serac.flink.stream;

import io.serac.proto.StreamOperator;
import java.util.List;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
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
 */
public final class WindowOperation extends StatefulOperation
    implements Triggerable<BinaryRowData, Long> {
  private static final long serialVersionUID = 1L;
  private static final int MOST_DUE_KEYS = 2048;

  private transient InternalTimerServiceImpl<?, Long> timers;
  private transient Runs dueKeys;
  private transient long dueEnd;
  private transient long lateRows;

  public WindowOperation(
      StreamOperator.Builder plan, RowType accumulators, RowType output, RowType input) {
    super(
        plan,
        List.of(new StockState.OfValues("window-aggs", Codec.ofRow(accumulators), true)),
        output,
        input);
  }

  /** The service calls whoever asked for it first. */
  @Override
  void open() throws Exception {
    timers =
        (InternalTimerServiceImpl<?, Long>)
            stock.getInternalTimerService("window-timers", LongSerializer.INSTANCE, this);
    dueKeys = new Runs();
    super.open();
    backend.add(
        new StockState.Access() {
          @Override
          public void read(byte[] end, byte[] key, Runs entries, int mostBytes) {
            throw new IllegalStateException("timers are only written");
          }

          @Override
          public void write(byte[] end, byte[] key, byte[] value) {
            backend.select(key);
            timers.registerEventTimeTimer(Runs.longAt(end, 0), Runs.longAt(end, 0) - 1);
          }
        });
    super.advance(timers.currentWatermark());
  }

  @Override
  void advance(long watermark) throws Exception {
    if (engine != null && watermark > timers.currentWatermark()) {
      timers.advanceWatermark(watermark);
      fireDueKeys();
      super.advance(watermark);
    }
  }

  @Override
  @SuppressWarnings("unchecked")
  public void onEventTime(InternalTimer<BinaryRowData, Long> timer) throws Exception {
    if (engine == null) {
      ((Triggerable<BinaryRowData, Long>) stock).onEventTime(timer);
      return;
    }
    if (timer.getNamespace() != dueEnd || dueKeys.count() == MOST_DUE_KEYS) {
      fireDueKeys();
    }
    dueEnd = timer.getNamespace();
    dueKeys.add(timer.getKey());
  }

  private void fireDueKeys() {
    if (dueKeys.count() > 0) {
      Batch keys = dueKeys.take();
      engine.fire(dueEnd, keys.bytes, keys.size);
    }
  }

  @Override
  public void onProcessingTime(InternalTimer<BinaryRowData, Long> timer) {
    throw new IllegalStateException("a window of event time has no such timers");
  }

  @Override
  void afterRows() {
    long total = engine.lateRows();
    ((WindowAggOperator<?, ?>) stock).getNumLateRecordsDropped().inc(total - lateRows);
    lateRows = total;
  }
}
