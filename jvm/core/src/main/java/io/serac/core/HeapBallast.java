package io.serac.core;

import java.lang.ref.SoftReference;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Keeps the heap and native memory together within the heap's limit, for native bytes that were
 * booked as heap.
 *
 * <p>The collector does not know of such bytes, and in time touches all of the heap as well. So
 * once the two could pass the limit, arrays of zeros take up the difference, and their pages are
 * returned to the system. Asking the JVM to shrink instead takes a full collection, and does
 * nothing where {@code -Xms} equals {@code -Xmx}, as on Kubernetes. The arrays are held softly, so
 * they never cause an {@link OutOfMemoryError}.
 */
public final class HeapBallast {
  private static final Runtime RUNTIME = Runtime.getRuntime();

  /** Whole regions of G1, which never copies so large an array. */
  private static final long CHUNK_BYTES =
      Math.min(Math.max(Long.highestOneBit(RUNTIME.maxMemory() / 128), 8 << 20), 64 << 20);

  private static final int HEADER_ROOM = 64;

  /** A chunk is added only if the heap would have room for this many without its ballast. */
  private static final int SPARE_CHUNKS = 4;

  /** How long after the heap was full ballast grows only into room that is known to be free. */
  private static final Duration CAUTION = Duration.ofSeconds(5);

  /** Making ballast costs as much as filling the memory it stands for, so it waits for reuse. */
  private static final Duration LINGER = Duration.ofSeconds(2);

  /** Collections that are asked for here take at most one part in so many of the time. */
  private static final int COLLECTION_SHARE = 10;

  private final Deque<SoftReference<byte[]>> chunks = new ArrayDeque<>();
  private long nativeBytes;
  private long keptUntilNanos = System.nanoTime();
  private long cautiousUntilNanos = System.nanoTime();
  private long nextCollectionNanos = System.nanoTime();

  /** Starts with no native bytes. */
  public HeapBallast() {
    Engine.requireLoaded();
  }

  /** Makes room for more native bytes, or returns false if the heap has none to spare. */
  public synchronized boolean add(long bytes) {
    boolean fits =
        makeRoom(nativeBytes + bytes) || (collectGarbage() && makeRoom(nativeBytes + bytes));
    if (fits) {
      nativeBytes += bytes;
      keptUntilNanos = System.nanoTime() + LINGER.toNanos();
    }
    return fits;
  }

  /** The same, for a task that fails otherwise. It is never too soon to collect garbage for it. */
  public synchronized boolean insist(long bytes) {
    nextCollectionNanos = System.nanoTime();
    return nativeBytes + bytes < RUNTIME.maxMemory() && add(bytes);
  }

  /** Takes native bytes off. Their ballast stays a while, for the next task. */
  public synchronized void remove(long bytes) {
    nativeBytes -= bytes;
  }

  /** To be called every so often, since the heap grows, and collectors move arrays, unannounced. */
  public synchronized void maintain() {
    if (missingBytes(nativeBytes) <= -CHUNK_BYTES && System.nanoTime() - keptUntilNanos >= 0) {
      chunks.poll();
    }
    makeRoom(nativeBytes);
    for (SoftReference<byte[]> chunk : chunks) {
      byte[] zeros = chunk.get();
      if (zeros != null) {
        discardPages(zeros);
      }
    }
  }

  private long missingBytes(long wanted) {
    return RUNTIME.totalMemory() + wanted - RUNTIME.maxMemory() - chunks.size() * CHUNK_BYTES;
  }

  private boolean makeRoom(long wanted) {
    while (true) {
      if (chunks.removeIf(chunk -> chunk.get() == null)) {
        beCautious();
      }
      if (missingBytes(wanted) <= 0) {
        return true;
      }
      if (!canAllocate(missingBytes(wanted))) {
        return false;
      }
      try {
        chunks.push(newChunk());
      } catch (OutOfMemoryError fragmented) {
        beCautious();
        return false;
      }
    }
  }

  private void beCautious() {
    cautiousUntilNanos = System.nanoTime() + CAUTION.toNanos();
  }

  /**
   * Running out must not be risked: YARN has the JVM killed for it, even if it is caught. And
   * ballast that the JVM would take back again costs a full collection each time.
   */
  private boolean canAllocate(long missingBytes) {
    long unused = RUNTIME.maxMemory() - RUNTIME.totalMemory() + RUNTIME.freeMemory();
    boolean isCautious = System.nanoTime() - cautiousUntilNanos < 0;
    long spare = isCautious ? unused - missingBytes : unused + chunks.size() * CHUNK_BYTES;
    return spare >= SPARE_CHUNKS * CHUNK_BYTES;
  }

  /** A heap that looks full may hold only garbage. Returns false if it is too soon to find out. */
  private boolean collectGarbage() {
    long start = System.nanoTime();
    if (start - nextCollectionNanos < 0) {
      return false;
    }
    System.gc();
    nextCollectionNanos = start + (System.nanoTime() - start) * COLLECTION_SHARE;
    return true;
  }

  private static SoftReference<byte[]> newChunk() {
    byte[] zeros = new byte[(int) CHUNK_BYTES - HEADER_ROOM];
    discardPages(zeros);
    return new SoftReference<>(zeros);
  }

  private static native void discardPages(byte[] zeros);
}
