package io.serac.flink.stream;

import org.apache.flink.runtime.event.WatermarkEvent;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.LatencyMarker;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.OutputTag;
import org.apache.flink.util.function.ThrowingRunnable;

/**
 * Lets batches pass Flink's watermark assigner, for a watermark that trails a field by a fixed
 * time.
 *
 * <p>The assigner may emit a watermark after any row, and which rows are late depends on that. So a
 * batch is cut after each such row. The assigner is shown only the latest row of each piece, and
 * the piece goes out in that row's place.
 */
public final class WatermarkOperation extends Operation {
  private static final long serialVersionUID = 1L;

  private final int field;
  private final long delayMillis;
  private transient long lastWatermark;
  private transient Batch piece;

  public WatermarkOperation(RowType type, int field, long delayMillis) {
    super(type);
    this.field = field;
    this.delayMillis = delayMillis;
  }

  @Override
  public boolean needsBatches() {
    return true;
  }

  @Override
  Output<StreamRecord<Object>> stockOutput(Output<StreamRecord<Object>> output) {
    return new Output<>() {
      @Override
      public void collect(StreamRecord<Object> record) {
        if (piece == null) {
          output.collect(record);
          return;
        }
        Batch rows = piece;
        piece = null;
        ThrowingRunnable.unchecked(() -> send(rows, record)).run();
      }

      @Override
      public void emitWatermark(Watermark mark) {
        lastWatermark = mark.getTimestamp();
        output.emitWatermark(mark);
      }

      @Override
      public void emitWatermark(WatermarkEvent event) {
        output.emitWatermark(event);
      }

      @Override
      public void emitWatermarkStatus(WatermarkStatus status) {
        output.emitWatermarkStatus(status);
      }

      @Override
      public <X> void collect(OutputTag<X> tag, StreamRecord<X> record) {
        output.collect(tag, record);
      }

      @Override
      public void emitLatencyMarker(LatencyMarker marker) {
        output.emitLatencyMarker(marker);
      }

      @Override
      public void emitRecordAttributes(RecordAttributes attributes) {
        output.emitRecordAttributes(attributes);
      }

      @Override
      public void close() {
        output.close();
      }
    };
  }

  @Override
  void processBatch(int input, Batch batch, StreamRecord<Object> record) throws Exception {
    byte[] bytes = batch.bytes;
    int slot =
        Integer.BYTES + BinaryRowData.calculateBitSetWidthInBytes(outputArity) + Long.BYTES * field;
    int nullByte = Integer.BYTES + 1 + field / Byte.SIZE;
    long interval = stock.getExecutionConfig().getAutoWatermarkInterval();
    int end = batch.offset + batch.size;
    for (int start = batch.offset, position = start; start < end; start = position) {
      int count = 0;
      int latest = start;
      boolean endsPiece = false;
      while (position < end && !endsPiece) {
        if ((bytes[position + nullByte] >> field % Byte.SIZE & 1) != 0) {
          toStock(input, recordLike(record, rowAt(bytes, position))); // which throws
        }
        long time = Runs.longAt(bytes, position + slot);
        latest = time > Runs.longAt(bytes, latest + slot) ? position : latest;
        endsPiece = Math.max(time - delayMillis, 0) - lastWatermark > interval;
        position += Integer.BYTES + Runs.intAt(bytes, position);
        count++;
      }
      piece = new Batch(bytes, start, position - start, count);
      toStock(input, recordLike(record, rowAt(bytes, latest)));
    }
  }

  private BinaryRowData rowAt(byte[] bytes, int position) {
    return new Batch(bytes, position, Integer.BYTES, 1).rows(outputArity).iterator().next();
  }
}
