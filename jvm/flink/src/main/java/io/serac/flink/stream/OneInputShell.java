package io.serac.flink.stream;

import io.serac.flink.runtime.ForwardingOneInput;
import org.apache.flink.runtime.event.WatermarkEvent;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;

/** Puts an operation in front of one of Flink's operators. Nothing overtakes a waiting row. */
final class OneInputShell extends ForwardingOneInput<Object, Object> {
  private static final long serialVersionUID = 1L;

  private final Operation operation;

  OneInputShell(OneInputStreamOperator<Object, Object> stock, Operation operation) {
    super(stock);
    this.operation = operation;
  }

  @Override
  public void open() throws Exception {
    operation.open();
  }

  @Override
  public void setKeyContextElement1(StreamRecord<?> record) {}

  @Override
  public void processElement(StreamRecord<Object> record) throws Exception {
    operation.receive(0, record);
  }

  @Override
  public void processWatermark(Watermark mark) throws Exception {
    operation.flush();
    operation.advance(mark.getTimestamp());
    super.processWatermark(mark);
  }

  @Override
  public void processWatermark(WatermarkEvent event) throws Exception {
    operation.flush();
    super.processWatermark(event);
  }

  @Override
  public void processWatermarkStatus(WatermarkStatus status) throws Exception {
    operation.flush();
    super.processWatermarkStatus(status);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
    operation.flush();
    operation.save();
    super.prepareSnapshotPreBarrier(checkpoint);
  }

  @Override
  public void finish() throws Exception {
    operation.flush();
    super.finish();
  }

  @Override
  public void close() throws Exception {
    operation.close();
    super.close();
  }
}
