package io.serac.flink.runtime;

import org.apache.flink.runtime.event.WatermarkEvent;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.LatencyMarker;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;

/** Also passes on all that comes from its input, but for records. */
public abstract class ForwardingOneInput<I, O>
    extends ForwardingOperator<O, OneInputStreamOperator<I, O>>
    implements OneInputStreamOperator<I, O> {
  private static final long serialVersionUID = 1L;

  protected ForwardingOneInput(OneInputStreamOperator<I, O> stock) {
    super(stock);
  }

  @Override
  public void processWatermark(Watermark mark) throws Exception {
    stock.processWatermark(mark);
  }

  @Override
  public void processWatermark(WatermarkEvent event) throws Exception {
    stock.processWatermark(event);
  }

  @Override
  public void processWatermarkStatus(WatermarkStatus status) throws Exception {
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
