package io.serac.flink.stream;

import io.serac.proto.StreamOperator;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.table.types.logical.RowType;

/** Tumbling, hopping and cumulating windows, which Flink names by their ends. */
public final class SliceOperation extends WindowOperation<Long> {
  private static final long serialVersionUID = 1L;

  private final Codec accumulators;

  public SliceOperation(
      StreamOperator.Builder plan, RowType accumulators, RowType output, RowType input) {
    super(plan, LongSerializer.INSTANCE, output, input);
    this.accumulators = Codec.ofRow(accumulators);
  }

  @Override
  void openStates(Backend backend) throws Exception {
    backend.add(new StockState.OfValues(ACCUMULATORS, accumulators, true).open(backend));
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
  }
}
