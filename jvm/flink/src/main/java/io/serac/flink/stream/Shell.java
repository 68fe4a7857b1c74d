package io.serac.flink.stream;

import io.serac.flink.runtime.ForwardingOperator;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Puts an operation in front of one of Flink's operators. Nothing overtakes a waiting row. */
abstract class Shell<S extends StreamOperator<Object>> extends ForwardingOperator<Object, S> {
  private static final long serialVersionUID = 1L;

  final Operation operation;

  Shell(S stock, Operation operation) {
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
