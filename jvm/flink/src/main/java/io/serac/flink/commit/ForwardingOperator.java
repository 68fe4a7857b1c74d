package io.serac.flink.commit;

import org.apache.flink.metrics.groups.OperatorMetricGroup;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.event.WatermarkEvent;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.api.operators.StreamTaskStateInitializer;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.LatencyMarker;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;

/** Passes every call but for records to one of Iceberg's operators, which keeps the state. */
abstract class ForwardingOperator<I, O> implements OneInputStreamOperator<I, O> {
  private static final long serialVersionUID = 1L;

  final OneInputStreamOperator<I, O> stock;

  ForwardingOperator(OneInputStreamOperator<I, O> stock) {
    this.stock = stock;
  }

  /** The same operator, as the class that all of Iceberg's extend. */
  final AbstractStreamOperator<?> base() {
    return (AbstractStreamOperator<?>) stock;
  }

  @Override
  public void open() throws Exception {
    stock.open();
  }

  @Override
  public void finish() throws Exception {
    stock.finish();
  }

  @Override
  public void close() throws Exception {
    stock.close();
  }

  @Override
  public void initializeState(StreamTaskStateInitializer initializer) throws Exception {
    stock.initializeState(initializer);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
    stock.prepareSnapshotPreBarrier(checkpoint);
  }

  @Override
  public OperatorSnapshotFutures snapshotState(
      long checkpoint, long time, CheckpointOptions options, CheckpointStreamFactory storage)
      throws Exception {
    return stock.snapshotState(checkpoint, time, options, storage);
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    stock.notifyCheckpointComplete(checkpoint);
  }

  @Override
  public void notifyCheckpointAborted(long checkpoint) throws Exception {
    stock.notifyCheckpointAborted(checkpoint);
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

  @Override
  public void setKeyContextElement1(StreamRecord<?> record) throws Exception {
    stock.setKeyContextElement1(record);
  }

  @Override
  public void setKeyContextElement2(StreamRecord<?> record) throws Exception {
    stock.setKeyContextElement2(record);
  }

  @Override
  public void setCurrentKey(Object key) {
    stock.setCurrentKey(key);
  }

  @Override
  public Object getCurrentKey() {
    return stock.getCurrentKey();
  }

  @Override
  public OperatorMetricGroup getMetricGroup() {
    return stock.getMetricGroup();
  }

  @Override
  public OperatorID getOperatorID() {
    return stock.getOperatorID();
  }
}
