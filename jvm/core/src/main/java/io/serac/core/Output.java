package io.serac.core;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Receives the files that a task writes. Each buffer is native memory that lasts for the call. */
public interface Output {
  /** Creates a file, given an OutputStart message. */
  void open(int file, ByteBuffer message) throws IOException;

  /** Appends to a file. */
  void write(int file, ByteBuffer bytes) throws IOException;

  /** Completes a file, given an OutputEnd message. */
  void close(int file, ByteBuffer message) throws IOException;
}
