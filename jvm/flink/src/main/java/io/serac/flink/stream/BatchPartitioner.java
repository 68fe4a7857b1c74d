package io.serac.flink.stream;

import io.serac.core.NativeStream;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.runtime.plugable.SerializationDelegate;
import org.apache.flink.streaming.runtime.partitioner.KeyGroupStreamPartitioner;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Flink's hash partitioner, which also cuts a batch into a piece for each channel. */
public final class BatchPartitioner extends KeyGroupStreamPartitioner<Object, Object> {
  private static final long serialVersionUID = 1L;

  private final byte[] shape;
  private final int[] keys;
  private transient byte[] routed;
  private transient int[] totals; // the bytes and the rows of each channel
  private transient int channel;
  private transient int position;

  public BatchPartitioner(
      KeySelector<Object, Object> selector, int keyGroups, byte[] shape, int[] keys) {
    super(selector, keyGroups);
    this.shape = shape;
    this.keys = keys;
    // Rescaling an unaligned checkpoint sorts the records in flight by their one key.
    disableUnalignedCheckpoints();
  }

  @Override
  public int selectChannel(SerializationDelegate<StreamRecord<Object>> record) {
    if (!(record.getInstance().getValue() instanceof Batch batch)) {
      return super.selectChannel(record);
    }
    if (numberOfChannels == 1) {
      return 0;
    }
    if (batch.round == 0) {
      totals = new int[2 * numberOfChannels];
      routed =
          NativeStream.route(
              shape, keys, getMaxParallelism(), batch.bytes, batch.offset, batch.size, totals);
      channel = 0;
      position = 0;
    }
    if (position == routed.length) {
      return 0;
    }
    while (totals[2 * channel] == 0) {
      channel++;
    }
    batch.piece = new Batch(routed, position, totals[2 * channel], totals[2 * channel + 1]);
    position += batch.piece.size;
    batch.needsAnotherRound |= position < routed.length;
    return channel++;
  }
}
