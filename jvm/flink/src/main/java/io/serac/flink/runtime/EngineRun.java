package io.serac.flink.runtime;

import io.serac.core.NativeObject;
import io.serac.core.NativeTask;
import io.serac.core.Output;
import io.serac.core.SpillFiles;
import io.serac.files.FileHost;
import io.serac.files.FileReader;
import io.serac.proto.Node;
import io.serac.proto.Plan;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;

/** One run of a plan, and its host. It belongs to one thread. */
public final class EngineRun extends FileHost implements Closeable {
  public static final int BATCH_ROWS = 4096;

  private static final long LEAST_OVERCOMMIT = 64 << 20;
  private static final AtomicLong OPEN = new AtomicLong();

  private final NativeMemory memory;
  private final IntFunction<byte[]> chunks;
  private final FileReader reader;
  private final Output output;
  private final SpillFiles spillFiles;
  private final NativeObject plan;
  private final NativeTask task;

  /** The chunks are by input, and null at its end. The reader or the output may be null. */
  public EngineRun(
      Settings settings,
      Node.Builder root,
      IntFunction<byte[]> chunks,
      FileReader reader,
      Output output) {
    this.memory = new NativeMemory(settings.memoryBytes());
    this.chunks = chunks;
    this.reader = reader;
    this.output = output;
    spillFiles = new SpillFiles(settings::newSpillPath, OptionalInt.empty());
    // Keys and deletes cannot spill, and a stream that fails on them would fail again at once.
    long overcommit = Math.max(memory.limitBytes(), LEAST_OVERCOMMIT);
    Plan message =
        Plan.newBuilder()
            .setRoot(root)
            .setBatchRows(BATCH_ROWS)
            .setOvercommitBytes(overcommit)
            .build();
    plan = NativeObject.parsePlan(message.toByteArray());
    try {
      task = new NativeTask(plan, this, List.of());
    } catch (RuntimeException e) {
      plan.close();
      throw e;
    }
    OPEN.incrementAndGet();
  }

  /** How many runs the process has open. */
  public static long openCount() {
    return OPEN.get();
  }

  /** As {@link NativeTask#nextBatch}. */
  public long nextBatch() {
    return task.nextBatch();
  }

  @Override
  public long reserve(long bytes) {
    return memory.reserve(bytes);
  }

  @Override
  public void release(long bytes) {
    memory.release(bytes);
  }

  @Override
  public byte[] nextChunk(int input) {
    return chunks.apply(input);
  }

  @Override
  public byte[] evaluate(int hostExpression, byte[] rows) {
    throw new IllegalStateException("Flink's plans leave no expression to the host");
  }

  @Override
  protected FileReader reader(String location) {
    return reader;
  }

  @Override
  protected SpillFiles spillFiles() {
    return spillFiles;
  }

  @Override
  protected Output output() {
    return output;
  }

  /** To be called once. */
  @Override
  public void close() throws IOException {
    task.close();
    plan.close();
    OPEN.decrementAndGet();
    spillFiles.close();
  }
}
