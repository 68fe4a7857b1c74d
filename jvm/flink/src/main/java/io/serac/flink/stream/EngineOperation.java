package io.serac.flink.stream;

import com.google.protobuf.ByteString;
import io.serac.core.NativeStream;
import io.serac.proto.StreamOperator;
import java.io.IOException;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.RowType;

/** An operation that the engine runs, unless it has handed the task over to Flink's operator. */
abstract class EngineOperation extends Operation implements NativeStream.Host {
  private static final long serialVersionUID = 1L;

  private final byte[] message;
  final RowType[] inputs;
  transient NativeStream engine; // null while Flink's operator does the work

  /** Throws what the engine would on a task manager, so that the planner can fall back. */
  EngineOperation(StreamOperator.Builder plan, RowType output, RowType... inputs) {
    super(output);
    this.inputs = inputs;
    message = plan.setOutput(ByteString.copyFrom(Slot.shapeOf(output))).build().toByteArray();
    new NativeStream(message, null).close();
  }

  /** Starts the engine, once the plan has what only the task knows. Returns whether it could. */
  final boolean start(UnaryOperator<StreamOperator.Builder> complete) throws IOException {
    Optional<String> failure = settings.loadFailure();
    if (failure.isPresent()) {
      report(failure.get());
      return false;
    }
    StreamOperator.Builder plan = complete.apply(StreamOperator.parseFrom(message).toBuilder());
    engine = new NativeStream(plan.build().toByteArray(), this);
    return true;
  }

  final void report(String reason) {
    settings.leaveToFlink("a task of " + parameters.getStreamConfig().getOperatorName(), reason);
  }

  /** Gives Flink's operator copies of a batch's rows from `first` on, since it may keep them. */
  final void toStock(int input, Batch batch, int first, StreamRecord<?> like) throws Exception {
    int skipped = 0;
    for (BinaryRowData row : batch.rows(inputs[input].getFieldCount())) {
      if (skipped++ >= first) {
        toStock(input, recordLike(like, row.copy()));
      }
    }
  }

  @Override
  public void emit(byte[] rows, int count) throws Exception {
    send(new Batch(rows, 0, rows.length, count), null);
  }

  @Override
  public void defer(byte[] row) throws Exception {
    throw new IllegalStateException("only a calc defers rows");
  }

  @Override
  public byte[] load(int state, byte[] key, byte[] subkey, int mostBytes) throws Exception {
    throw new IllegalStateException("the operator has no state");
  }

  @Override
  public void store(byte[] changes) throws Exception {
    throw new IllegalStateException("the operator has no state");
  }

  @Override
  void close() {
    if (engine != null) {
      engine.close();
      engine = null;
    }
  }
}
