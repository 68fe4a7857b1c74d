package io.serac.flink.runtime;

import org.apache.flink.metrics.groups.OperatorMetricGroup;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamTaskStateInitializer;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Passes the calls of an operator's life to a stock one, which keeps the state. */
public abstract class ForwardingOperator<O, S extends StreamOperator<O>>
    implements StreamOperator<O> {
  private static final long serialVersionUID = 1L;

  protected final S stock;

  protected ForwardingOperator(S stock) {
    this.stock = stock;
  }

  /** The same operator, as the class that all of them extend. */
  protected final AbstractStreamOperator<?> base() {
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
