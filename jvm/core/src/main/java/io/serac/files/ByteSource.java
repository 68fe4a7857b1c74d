package io.serac.files;

import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * One stored file, read by position. Several threads may read it at once. A read asks the store for
 * its own range alone wherever the store's client allows that.
 */
public interface ByteSource extends AutoCloseable {
  /** The size that the host's own reader goes by. */
  long size() throws IOException;

  /** Fills the array, or throws. */
  void read(long offset, byte[] destination) throws IOException;

  /** Fills the engine's memory, so only the task's thread may call it. */
  default void read(long offset, ByteBuffer destination) throws IOException {
    int longest = 8 << 20;
    for (long next = offset; destination.hasRemaining(); next += longest) {
      byte[] transfer = new byte[Math.min(destination.remaining(), longest)];
      read(next, transfer);
      destination.put(transfer);
    }
  }

  /** The longest read that is better made as one request than as several side by side. */
  default int requestBytes() {
    return 4 << 20;
  }

  /** Says that the engine has come to this file, so more reads will follow. */
  default void expectReads() {}

  /** Never waits: a read that is still running frees what it holds when it ends. */
  @Override
  void close();
}
