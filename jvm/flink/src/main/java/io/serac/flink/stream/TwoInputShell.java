package io.serac.flink.stream;

import org.apache.flink.runtime.event.WatermarkEvent;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.LatencyMarker;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;

/** The shell of a join. */
final class TwoInputShell extends Shell<TwoInputStreamOperator<Object, Object, Object>>
    implements TwoInputStreamOperator<Object, Object, Object> {
  private static final long serialVersionUID = 1L;

  TwoInputShell(TwoInputStreamOperator<Object, Object, Object> stock, Operation operation) {
    super(stock, operation);
  }

  @Override
  public void setKeyContextElement2(StreamRecord<?> record) {}

  @Override
  public void processElement1(StreamRecord<Object> record) throws Exception {
    operation.receive(0, record);
  }

  @Override
  public void processElement2(StreamRecord<Object> record) throws Exception {
    operation.receive(1, record);
  }

  @Override
  public void processWatermark1(Watermark mark) throws Exception {
    operation.flush();
    stock.processWatermark1(mark);
  }

  @Override
  public void processWatermark2(Watermark mark) throws Exception {
    operation.flush();
    stock.processWatermark2(mark);
  }

  @Override
  public void processWatermark1(WatermarkEvent event) throws Exception {
    operation.flush();
    stock.processWatermark1(event);
  }

  @Override
  public void processWatermark2(WatermarkEvent event) throws Exception {
    operation.flush();
    stock.processWatermark2(event);
  }

  @Override
  public void processWatermarkStatus1(WatermarkStatus status) throws Exception {
    operation.flush();
    stock.processWatermarkStatus1(status);
  }

  @Override
  public void processWatermarkStatus2(WatermarkStatus status) throws Exception {
    operation.flush();
    stock.processWatermarkStatus2(status);
  }

  @Override
  public void processLatencyMarker1(LatencyMarker marker) throws Exception {
    stock.processLatencyMarker1(marker);
  }

  @Override
  public void processLatencyMarker2(LatencyMarker marker) throws Exception {
    stock.processLatencyMarker2(marker);
  }

  @Override
  public void processRecordAttributes1(RecordAttributes attributes) throws Exception {
    stock.processRecordAttributes1(attributes);
  }

  @Override
  public void processRecordAttributes2(RecordAttributes attributes) throws Exception {
    stock.processRecordAttributes2(attributes);
  }
}
