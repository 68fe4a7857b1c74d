package io.serac.flink.stream;

import org.apache.flink.runtime.event.WatermarkEvent;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.LatencyMarker;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;

/** The shell of any operator but a join. */
final class OneInputShell extends Shell<OneInputStreamOperator<Object, Object>>
    implements OneInputStreamOperator<Object, Object> {
  private static final long serialVersionUID = 1L;

  OneInputShell(OneInputStreamOperator<Object, Object> stock, Operation operation) {
    super(stock, operation);
  }

  @Override
  public void processElement(StreamRecord<Object> record) throws Exception {
    operation.receive(0, record);
  }

  @Override
  public void processWatermark(Watermark mark) throws Exception {
    operation.flush();
    operation.advance(mark.getTimestamp());
    stock.processWatermark(mark);
  }

  @Override
  public void processWatermark(WatermarkEvent event) throws Exception {
    operation.flush();
    stock.processWatermark(event);
  }

  @Override
  public void processWatermarkStatus(WatermarkStatus status) throws Exception {
    operation.flush();
    stock.processWatermarkStatus(status);
  }

  @Override
  public void processLatencyMarker(LatencyMarker marker) throws Exception {
    stock.processLatencyMarker(marker);
  }

  @Override
  public void processRecordAttributes(RecordAttributes attributes) throws Exception {
    stock.processRecordAttributes(attributes);
  }
}
