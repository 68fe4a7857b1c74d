package io.serac.flink.commit;

import io.serac.flink.runtime.ForwardingOneInput;
import io.serac.flink.runtime.Internals;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.CommittableWithLineage;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.StreamTaskStateInitializer;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Feeds the aggregator of IcebergSink or DynamicIcebergSink one commit at a time. By itself, it
 * would put all that it has into one.
 */
final class Aggregator<R, O> extends ForwardingOneInput<CommittableMessage<R>, O> {
  private static final long serialVersionUID = 1L;

  private final transient Flushes<CommittableMessage<R>> flushes = new Flushes<>();

  Aggregator(OneInputStreamOperator<CommittableMessage<R>, O> stock) {
    super(stock);
  }

  /**
   * Flink names the restored checkpoint only to tasks that have state, though an empty list will
   * do. Without that name, the last commit would get an id that is used. Stock ignores the list.
   */
  @Override
  public void initializeState(StreamTaskStateInitializer initializer) throws Exception {
    stock.initializeState(initializer);
    base()
        .getOperatorStateBackend()
        .getListState(new ListStateDescriptor<>("serac-restore-marker", LongSerializer.INSTANCE));
    flushes.resumeAfter(Internals.<Long>get(stock, "lastCheckpointId"));
  }

  @Override
  public void processElement(StreamRecord<CommittableMessage<R>> record) {
    if (record.getValue() instanceof CommittableWithLineage<R> files) {
      flushes.add(files.getCheckpointId(), files.getSubtaskId(), files);
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
    for (var commit : flushes.take(checkpoint).entrySet()) {
      for (CommittableMessage<R> files : commit.getValue()) {
        stock.processElement(new StreamRecord<>(files));
      }
      stock.prepareSnapshotPreBarrier(commit.getKey());
    }
  }

  @Override
  public void finish() throws Exception {
    prepareSnapshotPreBarrier(flushes.firstCoveringAll());
  }
}
