package io.serac.files;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.Semaphore;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FutureDataInputStreamBuilder;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.StreamCapabilities;
import org.apache.hadoop.util.functional.FutureIO;
import org.slf4j.LoggerFactory;

/**
 * A file of a Hadoop file system. Its status is asked for once, and given to each stream, which
 * spares an object store a request. A stream is used again only if it can let go of its connection.
 */
public final class HadoopSource implements ByteSource {
  private static final String S3A = "org.apache.hadoop.fs.s3a.S3AFileSystem";

  /** S3A fails a request that waits long for its pool, so reads wait here instead. */
  private static final Map<FileSystem, Semaphore> CONNECTIONS =
      Collections.synchronizedMap(new WeakHashMap<>());

  private interface Read {
    void from(FSDataInputStream stream) throws IOException;
  }

  private final FileSystem system;
  private final Path path;
  private final Semaphore connections;
  private final Object statusLock = new Object();
  private final Deque<FSDataInputStream> idle = new ArrayDeque<>();
  private FileStatus status;
  private boolean closed;

  public HadoopSource(FileSystem system, Path path) {
    this.system = system;
    this.path = path;
    connections = CONNECTIONS.computeIfAbsent(system, key -> new Semaphore(poolSize(key), true));
  }

  private static int poolSize(FileSystem system) {
    for (Class<?> kind = system.getClass(); kind != null; kind = kind.getSuperclass()) {
      if (kind.getName().equals(S3A)) {
        return system.getConf().getInt("fs.s3a.connection.maximum", Integer.MAX_VALUE);
      }
    }
    return Integer.MAX_VALUE;
  }

  @Override
  public long size() throws IOException {
    return status().getLen();
  }

  private FileStatus status() throws IOException {
    synchronized (statusLock) {
      if (status == null) {
        connect();
        try {
          status = system.getFileStatus(path);
        } finally {
          connections.release();
        }
      }
      return status;
    }
  }

  /** The connections are few, and the whole process shares them. */
  @Override
  public int requestBytes() {
    return 32 << 20;
  }

  @Override
  public void read(long offset, byte[] destination) throws IOException {
    withStream(stream -> stream.readFully(offset, destination));
  }

  @Override
  public void read(long offset, ByteBuffer destination) throws IOException {
    withStream(
        stream -> {
          if (stream.hasCapability(StreamCapabilities.PREADBYTEBUFFER)) {
            stream.readFully(offset, destination);
            return;
          }
          for (long next = offset; destination.hasRemaining(); next += requestBytes()) {
            byte[] transfer = new byte[Math.min(destination.remaining(), requestBytes())];
            stream.readFully(next, transfer);
            destination.put(transfer);
          }
        });
  }

  private void connect() throws InterruptedIOException {
    try {
      connections.acquire();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the task was interrupted");
    }
  }

  private void withStream(Read read) throws IOException {
    FileStatus known = status();
    connect();
    FSDataInputStream stream = null;
    try {
      stream = takeIdle();
      if (stream == null) {
        stream = open(known);
      }
      read.from(stream);
      if (stream.hasCapability(StreamCapabilities.UNBUFFER)) {
        stream.unbuffer();
        stream = keep(stream) ? null : stream;
      }
    } finally {
      try {
        discard(stream);
      } finally {
        connections.release();
      }
    }
  }

  /** By default S3A asks for all the rest of the file. Before Hadoop 3.3.5 it has its own key. */
  private FSDataInputStream open(FileStatus known) throws IOException {
    Path qualified = system.makeQualified(path);
    FutureDataInputStreamBuilder builder =
        system
            .openFile(qualified)
            .opt("fs.option.openfile.read.policy", "random")
            .opt("fs.s3a.experimental.input.fadvise", "random")
            .opt("fs.s3a.readahead.range", "0");
    if (qualified.equals(known.getPath())) {
      builder.withFileStatus(known);
    }
    return FutureIO.awaitFuture(builder.build());
  }

  private synchronized FSDataInputStream takeIdle() throws IOException {
    if (closed) {
      throw new IOException("the file is no longer wanted");
    }
    return idle.pollLast();
  }

  private synchronized boolean keep(FSDataInputStream stream) {
    return !closed && idle.add(stream);
  }

  /** All that was read has been checked, so a failure to close loses nothing. */
  private void discard(FSDataInputStream stream) {
    try {
      if (stream != null) {
        stream.close();
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(HadoopSource.class).warn("Cannot close {}", path, e);
    }
  }

  @Override
  public void close() {
    List<FSDataInputStream> streams;
    synchronized (this) {
      closed = true;
      streams = List.copyOf(idle);
      idle.clear();
    }
    streams.forEach(this::discard);
  }
}
