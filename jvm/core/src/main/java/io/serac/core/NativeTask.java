package io.serac.core;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongFunction;
import java.util.stream.IntStream;

/** A running plan. It belongs to one thread at a time, except for {@link #cancel}. */
public final class NativeTask implements AutoCloseable {
  /** Encoded rows of one partition. */
  public record Block(int partition, byte[] bytes) {}

  private final ReentrantLock lock = new ReentrantLock();
  private final Object cancelLock = new Object();
  private long handle;

  /** Starts a task. The plan and the shared objects must stay open until it is closed. */
  public NativeTask(NativeObject plan, Host host, List<NativeObject> shared) {
    long[] handles = shared.stream().mapToLong(NativeObject::handle).toArray();
    handle = Engine.openTask(plan.handle(), host, handles);
  }

  /** Returns the address of an Arrow struct array that lasts until the next call; 0 at the end. */
  public long nextBatch() {
    return call(Engine::nextBatch);
  }

  /** Returns the next batch as unsafe rows, each after its 64-bit size; null at the end. */
  public byte[] nextRows() {
    return call(Engine::nextRows);
  }

  /** Returns the next block, or null at the end. */
  public Block nextBlock() {
    int[] partition = new int[1];
    byte[] bytes = call(task -> Engine.nextBlock(task, partition));
    return bytes == null ? null : new Block(partition[0], bytes);
  }

  /** Writes all blocks to a file, and returns the size of each of the plan's partitions. */
  public long[] writeBlocks(String path, int partitions) {
    long[] sizes = new long[partitions];
    return call(
        task -> {
          Engine.writeBlocks(task, path.getBytes(StandardCharsets.UTF_8), sizes);
          return sizes;
        });
  }

  /** Returns the checksum of the rows in all blocks so far. */
  public long checksum() {
    return call(Engine::checksum);
  }

  /** Tries to release this much of the budget. The latest batch stays valid. */
  public void giveBack(long bytes) {
    call(
        task -> {
          Engine.giveBack(task, bytes);
          return null;
        });
  }

  /**
   * Runs an action while no other thread can use the task, or not at all if one is using it or it
   * is closed. It never waits, because that thread may be waiting for the caller.
   */
  public void unlessBusy(Runnable action) {
    if (lock.tryLock()) {
      try {
        if (handle != 0) {
          action.run();
        }
      } finally {
        lock.unlock();
      }
    }
  }

  /** Returns the values of each metric slot, by the names of the fields of SeracMetrics. */
  public List<Map<String, Long>> metrics() {
    long[] values = call(Engine::metrics);
    List<Map<String, Long>> slots = new ArrayList<>();
    for (int next = 0; next < values.length; ) {
      Map<String, Long> slot = new HashMap<>();
      for (String name : MetricNames.ALL) {
        slot.put(name, values[next++]);
      }
      slots.add(slot);
    }
    return slots;
  }

  /** Asked of the engine when first needed, by which time it is loaded. */
  private static final class MetricNames {
    static final List<String> ALL =
        IntStream.iterate(0, place -> place + 1)
            .mapToObj(Engine::metricName)
            .takeWhile(Objects::nonNull)
            .toList();
  }

  /** Returns the most memory that the task has held. */
  public long peakBytes() {
    return call(Engine::peakBytes);
  }

  /** Returns the memory that spilling has freed, in all. */
  public long spilledMemory() {
    return call(Engine::spilledMemory);
  }

  /** Returns why the CPU ran what a GPU was allowed to, or null. */
  public String gpuNote() {
    return call(Engine::gpuNote);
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
  public void close() {
    lock.lock();
    try {
      long closing;
      synchronized (cancelLock) {
        closing = handle;
        handle = 0;
      }
      if (closing != 0) {
        Engine.close(closing);
      }
    } finally {
      lock.unlock();
    }
  }

  private <T> T call(LongFunction<T> function) {
    lock.lock();
    try {
      if (handle == 0) {
        throw new IllegalStateException("the native task is closed");
      }
      return function.apply(handle);
    } catch (EngineException e) {
      throw e.asStock();
    } finally {
      lock.unlock();
    }
  }
}
