package io.serac.flink.runtime;

import io.serac.files.Fetcher;
import java.util.concurrent.atomic.AtomicLong;

/** Books the memory of all the process's tasks together, against one job's limit. */
public record NativeMemory(long limitBytes) implements Fetcher.Task {
  private static final AtomicLong USED = new AtomicLong();

  public static long usedBytes() {
    return USED.get();
  }

  @Override
  public long reserve(long bytes) {
    return room(USED.getAndUpdate(used -> used + room(used, bytes)), bytes);
  }

  private long room(long used, long wanted) {
    return Math.max(0, Math.min(wanted, limitBytes - used));
  }

  @Override
  public void release(long bytes) {
    USED.addAndGet(-bytes);
  }

  /** Flink cancels by interrupting, which a wait notices by itself. */
  @Override
  public void checkKilled() {}
}
