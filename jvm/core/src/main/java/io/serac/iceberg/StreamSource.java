package io.serac.iceberg;

import io.serac.files.ByteSource;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.iceberg.io.IOUtil;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.RangeReadable;
import org.apache.iceberg.io.SeekableInputStream;
import org.slf4j.LoggerFactory;

/**
 * A file of any FileIO. Where streams are known to cost nothing until they are read, each read has
 * its own. Any other may start a download as it opens, and hold a connection until it closes. So
 * reads take turns at one, as stock's do, which stays open only while the engine is at this file.
 */
final class StreamSource implements ByteSource {
  private static final Set<String> LAZY_STREAMS =
      Set.of(
          "org.apache.iceberg.aws.s3.S3InputStream", "org.apache.iceberg.gcp.gcs.GCSInputStream");

  private final InputFile file;
  private final ReentrantLock turn = new ReentrantLock(true);
  private SeekableInputStream shared; // belongs to whoever has the turn
  private volatile boolean staysOpen;
  private volatile boolean closed;

  StreamSource(InputFile file) {
    this.file = file;
  }

  /** Mostly the manifest's. */
  @Override
  public long size() {
    return file.getLength();
  }

  @Override
  public void expectReads() {
    staysOpen = true;
  }

  @Override
  public void read(long offset, byte[] destination) throws IOException {
    SeekableInputStream own = null;
    try {
      own = readInTurn(offset, destination);
      if (own != null) {
        fill(own, offset, destination);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the task was interrupted");
    } finally {
      discard(own);
      closeIfUnwanted();
    }
  }

  /** Reads through the shared stream and returns null, or returns a stream of the caller's own. */
  private SeekableInputStream readInTurn(long offset, byte[] destination)
      throws IOException, InterruptedException {
    turn.lockInterruptibly();
    SeekableInputStream failed = null;
    try {
      if (closed) {
        throw new IOException("the file is no longer wanted");
      }
      SeekableInputStream stream = shared == null ? file.newStream() : shared;
      if (LAZY_STREAMS.contains(stream.getClass().getName())) {
        return stream;
      }
      shared = null;
      failed = stream;
      fill(stream, offset, destination);
      failed = null;
      shared = stream;
      return null;
    } finally {
      turn.unlock();
      discard(failed);
    }
  }

  /** A bounded request keeps its connection, but only a stream's plain reads resume a lost one. */
  private static void fill(SeekableInputStream stream, long offset, byte[] bytes)
      throws IOException {
    if (stream instanceof RangeReadable ranges) {
      try {
        ranges.readFully(offset, bytes, 0, bytes.length);
        return;
      } catch (EOFException e) {
        throw e;
      } catch (IOException e) {
        LoggerFactory.getLogger(StreamSource.class).debug("Reading again after {}", e.getClass());
      }
    }
    stream.seek(offset);
    IOUtil.readFully(stream, bytes, 0, bytes.length);
  }

  /** If another thread has the turn or waits for it, that one comes here afterwards. */
  private void closeIfUnwanted() {
    if ((closed || !staysOpen) && !turn.hasQueuedThreads() && turn.tryLock()) {
      SeekableInputStream stream = shared;
      shared = null;
      turn.unlock();
      discard(stream);
    }
  }

  /** All that was read has been checked, so a failure to close loses nothing. */
  private void discard(SeekableInputStream stream) {
    try {
      if (stream != null) {
        stream.close();
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(StreamSource.class).warn("Cannot close {}", file.location(), e);
    }
  }

  @Override
  public void close() {
    closed = true;
    closeIfUnwanted();
  }
}
