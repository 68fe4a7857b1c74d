package io.serac.flink.stream;

import io.serac.proto.StreamOperator;
import org.apache.flink.metrics.Counter;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.types.logical.RowType;

/** A filter and projection of batches. Flink's generated code gets single and deferred rows. */
public final class CalcOperation extends EngineOperation {
  private static final long serialVersionUID = 1L;

  /** Below this, a call costs more than it saves. */
  private static final int FEWEST_ROWS = 4;

  /** A deferred row costs about this many others, since it also cuts its batch in two. */
  private static final int DEFERRAL_COST = 8;

  private static final int MOST_CREDIT = 1 << 16;

  private transient long credit;
  private transient Counter deferredRows;

  public CalcOperation(StreamOperator.Builder plan, RowType output, RowType input) {
    super(plan, output, input);
  }

  @Override
  public boolean needsBatches() {
    return true;
  }

  @Override
  void open() throws Exception {
    super.open();
    credit = MOST_CREDIT;
    deferredRows = stock.getMetricGroup().counter("seracDeferredRows");
    start(plan -> plan);
  }

  @Override
  void processBatch(int input, Batch batch, StreamRecord<Object> record) throws Exception {
    if (engine == null || batch.count() < FEWEST_ROWS && !settings.strict()) {
      toStock(input, batch, 0, null);
      return;
    }
    engine.process(input, batch.bytes, batch.offset, batch.size);
    credit = Math.min(credit + batch.count(), MOST_CREDIT);
    if (credit < 0 && !settings.strict()) {
      close();
      report("too many of its rows have values that the engine leaves to Flink");
    }
  }

  @Override
  public void defer(byte[] row) throws Exception {
    credit -= DEFERRAL_COST;
    deferredRows.inc();
    toStock(0, new StreamRecord<>(Codec.row(row, 0, inputs[0].getFieldCount())));
  }
}
