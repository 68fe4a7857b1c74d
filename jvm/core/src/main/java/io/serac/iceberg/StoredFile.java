package io.serac.iceberg;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.StreamCapabilities;
import org.apache.iceberg.hadoop.HadoopInputFile;
import org.apache.iceberg.io.DelegatingInputStream;
import org.apache.iceberg.io.IOUtil;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.RangeReadable;
import org.apache.iceberg.io.SeekableInputStream;
import org.slf4j.LoggerFactory;

/** One file of a FileIO, which several threads read at once, each through a stream of its own. */
final class StoredFile implements Closeable {
  private static final int LONGEST_REQUEST = 8 << 20;

  private interface Read {
    void from(SeekableInputStream stream) throws IOException;
  }

  private final InputFile file;
  private final Deque<SeekableInputStream> idle = new ArrayDeque<>();
  private boolean closed;

  StoredFile(InputFile file) {
    this.file = file;
  }

  /** The size that Iceberg's reader goes by: Hadoop's own, and elsewhere mostly the manifest's. */
  long size() {
    return file instanceof HadoopInputFile hadoop ? hadoop.getStat().getLen() : file.getLength();
  }

  /** Reads a range. */
  byte[] read(long offset, int size) throws IOException {
    byte[] bytes = new byte[size];
    withStream(stream -> fill(stream, offset, bytes, size));
    return bytes;
  }

  /** Reads the last bytes, and throws unless {@link #size} is their end, which it need not ask. */
  byte[] readEnd(long offset, int size) throws IOException {
    boolean hadoop = file instanceof HadoopInputFile;
    byte[] bytes = new byte[size];
    withStream(
        stream -> {
          fill(stream, offset, bytes, size);
          if (hadoop ? stream.read() != -1 : file.getLength() != offset + size) {
            throw new IOException("its size is not the manifest's");
          }
        });
    return bytes;
  }

  /** Fills the engine's memory, so only the task's thread may call it. */
  void read(long offset, ByteBuffer destination) throws IOException {
    withStream(
        stream -> {
          if (stream instanceof DelegatingInputStream outer
              && outer.getDelegate() instanceof FSDataInputStream hadoop
              && hadoop.hasCapability(StreamCapabilities.PREADBYTEBUFFER)) {
            hadoop.readFully(offset, destination);
            return;
          }
          byte[] transfer = new byte[Math.min(destination.remaining(), LONGEST_REQUEST)];
          for (long next = offset; destination.hasRemaining(); next += transfer.length) {
            int size = Math.min(transfer.length, destination.remaining());
            fill(stream, next, transfer, size);
            destination.put(transfer, 0, size);
          }
        });
  }

  /** A bounded request keeps its connection, but only a stream's plain reads resume a lost one. */
  private static void fill(SeekableInputStream stream, long offset, byte[] bytes, int size)
      throws IOException {
    if (stream instanceof RangeReadable ranges) {
      try {
        ranges.readFully(offset, bytes, 0, size);
        return;
      } catch (EOFException e) {
        throw e;
      } catch (IOException e) {
        LoggerFactory.getLogger(StoredFile.class).debug("Repeating a read after {}", e.getClass());
      }
    }
    stream.seek(offset);
    IOUtil.readFully(stream, bytes, 0, size);
  }

  private void withStream(Read read) throws IOException {
    SeekableInputStream stream = takeIdle();
    if (stream == null) {
      stream = file.newStream();
    }
    boolean kept = false;
    try {
      read.from(stream);
      kept = keep(stream);
    } finally {
      if (!kept) {
        discard(stream);
      }
    }
  }

  private synchronized SeekableInputStream takeIdle() {
    return idle.pollLast();
  }

  private synchronized boolean keep(SeekableInputStream stream) {
    return !closed && idle.add(stream);
  }

  /** All that was read has been checked, so a failure to close loses nothing. */
  private void discard(SeekableInputStream stream) {
    try {
      stream.close();
    } catch (IOException e) {
      LoggerFactory.getLogger(StoredFile.class).warn("Cannot close {}", file.location(), e);
    }
  }

  /** A read that is still running closes its stream when it ends. */
  @Override
  public void close() {
    List<SeekableInputStream> streams;
    synchronized (this) {
      closed = true;
      streams = List.copyOf(idle);
      idle.clear();
    }
    streams.forEach(this::discard);
  }
}
