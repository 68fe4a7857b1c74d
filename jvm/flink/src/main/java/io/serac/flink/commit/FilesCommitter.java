package io.serac.flink.commit;

import io.serac.flink.runtime.ForwardingOneInput;
import io.serac.flink.runtime.Internals;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.api.operators.StreamTaskStateInitializer;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.StreamTask;
import org.apache.iceberg.flink.sink.FlinkWriteResult;
import org.apache.iceberg.io.WriteResult;

/**
 * Gives FlinkSink's committer the files of an id all at once, and only once. It keeps one manifest
 * for each id, so files that came later would replace the earlier ones.
 */
final class FilesCommitter extends ForwardingOneInput<FlinkWriteResult, Void>
    implements BoundedOneInput {
  private static final long serialVersionUID = 1L;

  /** A result does not say which writer made it, so all count as one. */
  private static final int ANY_WRITER = 0;

  private final transient Flushes<WriteResult> flushes = new Flushes<>();

  FilesCommitter(OneInputStreamOperator<FlinkWriteResult, Void> stock) {
    super(stock);
  }

  /**
   * The restored files are committed by now. Stock would then skip each checkpoint up to the last
   * id that the earlier job committed, which may be ahead of the savepoint, or END_OF_INPUT.
   */
  @Override
  public void initializeState(StreamTaskStateInitializer initializer) throws Exception {
    stock.initializeState(initializer);
    Internals.set(stock, "maxCommittedCheckpointId", -1L);
  }

  @Override
  public void processElement(StreamRecord<FlinkWriteResult> record) {
    flushes.add(record.getValue().checkpointId(), ANY_WRITER, record.getValue().writeResult());
  }

  @Override
  public OperatorSnapshotFutures snapshotState(
      long checkpoint, long time, CheckpointOptions options, CheckpointStreamFactory storage)
      throws Exception {
    handOver(checkpoint);
    return stock.snapshotState(checkpoint, time, options, storage);
  }

  /**
   * Leaves the last files to the final checkpoint, if the task will wait for one. Stock commits
   * them at once, and again if the job fails before that checkpoint.
   */
  @Override
  public void endInput() throws Exception {
    boolean hasFinalCheckpoint =
        Internals.call(
            StreamTask.class, base().getContainingTask(), "areCheckpointsWithFinishedTasksEnabled");
    if (!hasFinalCheckpoint) {
      handOver(Flushes.END_OF_INPUT);
      ((BoundedOneInput) stock).endInput();
    }
  }

  private void handOver(long checkpoint) throws Exception {
    for (var commit : flushes.take(checkpoint).entrySet()) {
      for (WriteResult files : commit.getValue()) {
        stock.processElement(new StreamRecord<>(new FlinkWriteResult(commit.getKey(), files)));
      }
    }
  }
}
