package io.serac.flink.stream;

import io.serac.flink.runtime.Settings;
import io.serac.flink.runtime.Unsupported;
import io.serac.proto.StreamOperator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.operators.ProcessingTimeService.ProcessingTimeCallback;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.memory.MemoryReservationException;
import org.apache.flink.streaming.api.operators.sorted.state.BatchExecutionKeyedStateBackend;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeService;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;

/**
 * An operator with state, of which the engine holds a cache in the operator's managed memory. What
 * has changed goes to Flink's own states before each checkpoint, so those are stock's.
 */
public class StatefulOperation extends EngineOperation {
  private static final long serialVersionUID = 1L;
  private static final int FULL_ROWS = 2048;
  private static final int FULL_BYTES = 192 << 10;
  private static final long LINGER_MILLIS = 5;

  /** The cache of an operator that Flink gives less, which is then not booked. */
  private static final long LEAST_CACHE_BYTES = 4 << 20;

  /** Of the operator's share. */
  private static final long BATCH_BYTES = 2 << 20;

  /** The cache is dropped this often within a time to live, since only Flink's state expires. */
  private static final int DROPS_PER_TTL = 20;

  private final ArrayList<StockState> states;
  private final int keyArity;
  private long ttlMillis;
  private boolean keepsTimestamps;
  private MemoryShare memory;
  private transient Backend backend;
  private transient Runs[] waiting; // by input
  private transient RowDataSerializer[] serializers;
  private transient StreamRecord<?> stamp; // has the timestamp of the rows at hand
  private transient boolean awaitsFlush;
  private transient boolean awaitsDrop;
  private transient long bookedBytes;
  private transient volatile long heldBytes;

  /** The states are in the order of the engine's numbers. */
  public StatefulOperation(
      StreamOperator.Builder plan, List<StockState> states, RowType output, RowType... inputs) {
    super(plan, output, inputs);
    this.states = new ArrayList<>(states);
    keyArity = plan.getInputs(0).getKeysCount();
  }

  /** The shortest time to live of its states, or zero. */
  public final StatefulOperation withTtl(long millis) {
    ttlMillis = millis;
    return this;
  }

  public final void useMemory(MemoryShare share) {
    memory = share;
  }

  /** Gives each result the timestamp of the record that caused it. */
  public final void keepTimestamps() {
    keepsTimestamps = true;
  }

  @Override
  public final boolean needsBatches() {
    return false;
  }

  private Environment environment() {
    return parameters.getContainingTask().getEnvironment();
  }

  @Override
  void open() throws Exception {
    super.open();
    waiting = Arrays.stream(inputs).map(input -> new Runs()).toArray(Runs[]::new);
    serializers =
        Arrays.stream(inputs).map(RowDataSerializer::new).toArray(RowDataSerializer[]::new);
    backend = new Backend(stock, keyArity);
    try {
      if (stock.getKeyedStateBackend() instanceof BatchExecutionKeyedStateBackend) {
        throw new Unsupported("its state lasts for one key at a time");
      }
      openStates(backend);
    } catch (Unsupported e) {
      report(e.getMessage());
      return;
    }
    boolean isRestored = environment().getTaskStateManager().getRestoreCheckpointId().isPresent();
    long cacheBytes = bookMemory();
    if (start(
        plan ->
            plan.setCacheBytes(cacheBytes).setIsRestored(isRestored).setHasTtl(ttlMillis > 0))) {
      stock.getMetricGroup().gauge("seracBytes", () -> heldBytes);
    }
  }

  /** Numbers the states as the engine does. */
  void openStates(Backend opened) throws Exception {
    for (StockState state : states) {
      opened.add(state.open(opened));
    }
  }

  private long bookMemory() {
    long most = settings.stateCache() == null ? Long.MAX_VALUE : settings.stateCache().getBytes();
    long share = memory.bytes(environment(), parameters.getStreamConfig());
    try {
      if (share > 0) {
        environment().getMemoryManager().reserveMemory(this, share);
        bookedBytes = share;
      }
    } catch (MemoryReservationException e) {
      Settings.LOG.warn("Serac gets no managed memory, so its cache of state is small", e);
    }
    return Math.min(most, Math.max(bookedBytes - BATCH_BYTES, LEAST_CACHE_BYTES));
  }

  @Override
  final void processRow(int input, StreamRecord<Object> record) throws Exception {
    takeTimestamp(record);
    if (engine == null) {
      toStock(input, record);
      return;
    }
    Runs rows = waiting[input];
    rows.add(serializers[input].toBinaryRow((RowData) record.getValue()));
    if (rows.count() == FULL_ROWS || rows.size() >= FULL_BYTES) {
      flush();
    } else if (!awaitsFlush) {
      awaitsFlush = true;
      after(
          LINGER_MILLIS,
          time -> {
            awaitsFlush = false;
            flush();
          });
    }
  }

  private void after(long millis, ProcessingTimeCallback callback) {
    ProcessingTimeService clock = parameters.getProcessingTimeService();
    clock.registerTimer(clock.getCurrentProcessingTime() + millis, callback);
  }

  private void takeTimestamp(StreamRecord<Object> record) throws Exception {
    if (keepsTimestamps
        && (stamp == null
            || stamp.hasTimestamp() != record.hasTimestamp()
            || stamp.getTimestamp() != record.getTimestamp())) {
      flush();
      stamp = recordLike(record, null);
    }
  }

  @Override
  final void processBatch(int input, Batch batch, StreamRecord<Object> record) throws Exception {
    takeTimestamp(record);
    flush();
    process(input, batch);
  }

  @Override
  final void flush() throws Exception {
    for (int input = 0; input < waiting.length; input++) {
      if (waiting[input].count() > 0) {
        process(input, waiting[input].take());
      }
    }
  }

  private void process(int input, Batch batch) throws Exception {
    if (engine == null) {
      toStock(input, batch, 0, stamp);
      return;
    }
    int done = engine.process(input, batch.bytes, batch.offset, batch.size);
    afterRows();
    if (done < batch.count()) {
      engine.save(true);
      close();
      toStock(input, batch, done, stamp);
      flush();
      report("it has met a value that the engine leaves to Flink, or a key with too many rows");
    } else if (ttlMillis > 0 && !awaitsDrop) {
      awaitsDrop = true;
      after(ttlMillis / DROPS_PER_TTL, time -> drop());
    }
  }

  /** Called when the engine has processed some rows. */
  void afterRows() {}

  private void drop() {
    awaitsDrop = false;
    if (engine != null) {
      engine.save(true);
    }
  }

  @Override
  void advance(long watermark) throws Exception {
    if (engine != null) {
      engine.advance(watermark);
    }
  }

  @Override
  final void save() {
    if (engine != null) {
      engine.save(false);
      heldBytes = engine.heldBytes();
    }
  }

  @Override
  public final void emit(byte[] rows, int count) throws Exception {
    send(new Batch(rows, 0, rows.length, count), stamp);
  }

  @Override
  public final byte[] load(int state, byte[] key, byte[] subkey, int mostBytes) throws Exception {
    return backend.load(state, key, subkey, mostBytes);
  }

  @Override
  public final void store(byte[] changes) throws Exception {
    backend.store(changes);
  }

  @Override
  final void close() {
    super.close();
    heldBytes = 0;
    if (bookedBytes > 0) {
      environment().getMemoryManager().releaseMemory(this, bookedBytes);
      bookedBytes = 0;
    }
  }
}
