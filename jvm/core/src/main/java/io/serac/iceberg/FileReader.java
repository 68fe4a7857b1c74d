package io.serac.iceberg;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.IOUtil;
import org.apache.iceberg.io.SeekableInputStream;

/** Serves the engine's byte ranges through a table's FileIO, with one file open at a time. */
public final class FileReader implements Closeable {
  private final FileIO io;
  private final byte[] transfer = new byte[256 << 10];
  private String openLocation;
  private SeekableInputStream stream;

  public FileReader(FileIO io) {
    this.io = io;
  }

  /** Returns a file's true size. */
  public long size(String location) throws IOException {
    try {
      return io.newInputFile(location).getLength();
    } catch (RuntimeException e) {
      throw unreadable(location, e);
    }
  }

  /** Fills the buffer from a file. */
  public void read(String location, long offset, ByteBuffer destination) throws IOException {
    try {
      if (!location.equals(openLocation)) {
        close();
        stream = io.newInputFile(location).newStream();
        openLocation = location;
      }
      stream.seek(offset);
      while (destination.hasRemaining()) {
        int size = Math.min(transfer.length, destination.remaining());
        IOUtil.readFully(stream, transfer, 0, size);
        destination.put(transfer, 0, size);
      }
    } catch (IOException | RuntimeException e) {
      throw unreadable(location, e);
    }
  }

  private static IOException unreadable(String location, Exception cause) {
    return new IOException("cannot read " + location + ": " + cause.getMessage(), cause);
  }

  @Override
  public void close() throws IOException {
    if (openLocation != null) {
      openLocation = null;
      stream.close();
    }
  }
}
