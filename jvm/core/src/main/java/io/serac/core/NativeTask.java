package io.serac.core;

import java.nio.charset.StandardCharsets;
import java.util.List;

/** A running plan. It belongs to one thread at a time, except for {@link #cancel}. */
public final class NativeTask implements AutoCloseable {
  /** Values per slot in {@link #metrics}: rows, bytes, nanoseconds, pruned rows and spilled bytes. */
  public static final int METRICS_PER_SLOT = 5;

  /** Encoded rows of one partition. */
  public record Block(int partition, byte[] bytes) {}

  private final Object cancelLock = new Object();
  private long handle;

  /** Starts a task. The plan and the shared objects must stay open until it is closed. */
  public NativeTask(NativeObject plan, Host host, List<NativeObject> shared) {
    long[] handles = shared.stream().mapToLong(NativeObject::handle).toArray();
    handle = Engine.openTask(plan.handle(), host, handles);
  }

  /** Returns the address of an Arrow struct array that lasts until the next call; 0 at the end. */
  public synchronized long nextBatch() {
    return Engine.nextBatch(open());
  }

  /** Returns the next block, or null at the end. */
  public synchronized Block nextBlock() {
    int[] partition = new int[1];
    byte[] bytes = Engine.nextBlock(open(), partition);
    return bytes == null ? null : new Block(partition[0], bytes);
  }

  /** Writes all blocks to a file, and returns the size of each of the plan's partitions. */
  public synchronized long[] writeBlocks(String path, int partitions) {
    long[] sizes = new long[partitions];
    Engine.writeBlocks(open(), path.getBytes(StandardCharsets.UTF_8), sizes);
    return sizes;
  }

  /** Returns the values of each metric slot in turn. */
  public synchronized long[] metrics() {
    return Engine.metrics(open());
  }

  /** Returns the most memory that the task has held. */
  public synchronized long peakBytes() {
    return Engine.peakBytes(open());
  }

  /** Makes the running or next call fail soon. */
  public void cancel() {
    synchronized (cancelLock) {
      if (handle != 0) {
        Engine.cancel(handle);
      }
    }
  }

  @Override
  public synchronized void close() {
    long closing;
    synchronized (cancelLock) {
      closing = handle;
      handle = 0;
    }
    if (closing != 0) {
      Engine.close(closing);
    }
  }

  private long open() {
    if (handle == 0) {
      throw new IllegalStateException("the native task is closed");
    }
    return handle;
  }
}
