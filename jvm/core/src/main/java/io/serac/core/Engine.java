package io.serac.core;

import java.util.List;
import java.util.Optional;

/** The engine's native methods, which mirror serac.h and take raw handles. */
public final class Engine {
  private Engine() {}

  /** Says why the engine cannot run in this process, if it cannot. */
  public static Optional<String> loadFailure() {
    return Library.load(List.of());
  }

  static void requireLoaded() {
    Optional<String> failure = loadFailure();
    if (failure.isPresent()) {
      throw new IllegalStateException(failure.get());
    }
  }

  /** Lets the process keep this much of what tasks free. The caller books it. */
  public static native void keepSpareMemory(long bytes);

  /** The same for the cache of files' pages. Lowering it empties the cache. */
  public static native void limitCache(long bytes);

  static native long parsePlan(byte[] message);

  static native void checkPlan(long plan);

  static native void freePlan(long plan);

  static native long buildShared(byte[] message, Host host);

  static native long openTask(long plan, Host host, long[] shared);

  static native long nextBatch(long task);

  static native byte[] nextRows(long task);

  static native byte[] copy(long address, int size);

  static native byte[] nextBlock(long task, int[] partition);

  static native void writeBlocks(long task, byte[] path, long[] sizes);

  static native long checksum(long task);

  static native void giveBack(long task, long bytes);

  static native long[] metrics(long task);

  static native String metricName(int place);

  static native long peakBytes(long task);

  static native long spilledMemory(long task);

  static native String gpuNote(long task);

  /** Says what decompresses pages for a GPU. Null until a task of this process has had one. */
  public static native String gpuDecompression();

  static native void cancel(long task);

  /** Frees a task or a shared object. */
  static native void close(long handle);
}
