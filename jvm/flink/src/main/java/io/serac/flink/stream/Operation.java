package io.serac.flink.stream;

import io.serac.flink.runtime.Settings;
import java.io.Serializable;
import org.apache.flink.metrics.Counter;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.RowType;

/**
 * What Serac does in place of one of Flink's operators. That operator still exists, and keeps the
 * id, the state and the metrics. It gets all but the rows, and those too where the engine gives up.
 */
public abstract class Operation implements Serializable {
  private static final long serialVersionUID = 1L;

  final int outputArity;
  Settings settings;
  private boolean sendsBatches;
  transient StreamOperatorParameters<Object> parameters;
  transient AbstractStreamOperator<?> stock;
  private transient BatchSender sender;
  private transient Counter rowsIn;

  Operation(RowType output) {
    outputArity = output.getFieldCount();
  }

  /** Whether it only pays on rows that come in batches. */
  public abstract boolean needsBatches();

  /** Completes the plan. Its results go out in batches if all their readers take those. */
  public final void configure(Settings jobSettings, boolean inBatches) {
    settings = jobSettings;
    sendsBatches = inBatches;
  }

  /** Where Flink's operator is to send its results. */
  Output<StreamRecord<Object>> stockOutput(Output<StreamRecord<Object>> output) {
    return output;
  }

  /** Opens Flink's operator too. */
  void open() throws Exception {
    sender = new BatchSender(stock.getMetricGroup());
    rowsIn = stock.getMetricGroup().getIOMetricGroup().getNumRecordsInCounter();
    stock.open();
  }

  final void receive(int input, StreamRecord<Object> record) throws Exception {
    if (!(record.getValue() instanceof Batch batch)) {
      processRow(input, record);
    } else if (batch.round == 0 && batch.count() > 0) {
      rowsIn.inc(batch.count() - 1);
      processBatch(input, batch, record);
    } else {
      rowsIn.dec();
    }
  }

  void processRow(int input, StreamRecord<Object> record) throws Exception {
    toStock(input, record);
  }

  abstract void processBatch(int input, Batch batch, StreamRecord<Object> record) throws Exception;

  /** Processes the rows that wait for their batch to fill. */
  void flush() throws Exception {}

  /** Called after {@link #flush}, just before Flink's operator gets the watermark. */
  void advance(long watermark) throws Exception {}

  /** Called after {@link #flush}, before each checkpoint. */
  void save() throws Exception {}

  void close() {}

  @SuppressWarnings("unchecked")
  final void toStock(int input, StreamRecord<Object> record) throws Exception {
    if (input == 1) {
      stock.setKeyContextElement2(record);
      ((TwoInputStreamOperator<Object, Object, ?>) stock).processElement2(record);
      return;
    }
    stock.setKeyContextElement1(record);
    if (stock instanceof TwoInputStreamOperator<?, ?, ?> two) {
      ((TwoInputStreamOperator<Object, Object, ?>) two).processElement1(record);
    } else {
      ((OneInputStreamOperator<Object, ?>) stock).processElement(record);
    }
  }

  /** Sends rows on, with the timestamp of a record if that has one. */
  final void send(Batch batch, StreamRecord<?> like) throws Exception {
    Output<StreamRecord<Object>> output = parameters.getOutput();
    if (sendsBatches) {
      sender.send(batch, () -> output.collect(recordLike(like, batch)));
    } else {
      for (BinaryRowData row : batch.rows(outputArity)) {
        output.collect(recordLike(like, row));
      }
    }
  }

  static StreamRecord<Object> recordLike(StreamRecord<?> like, Object value) {
    return like != null && like.hasTimestamp()
        ? new StreamRecord<>(value, like.getTimestamp())
        : new StreamRecord<>(value);
  }
}
