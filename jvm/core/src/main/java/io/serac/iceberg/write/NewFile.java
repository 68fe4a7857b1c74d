package io.serac.iceberg.write;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.apache.hadoop.fs.FSError;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A file that a task writes. It is created by the first write, and its errors name it. */
final class NewFile implements OutputFile {
  private static final Logger LOG = LoggerFactory.getLogger(NewFile.class);

  private final OutputFile file;
  private PositionOutputStream stream;
  private long size;

  /** Something that is done to the file. */
  interface Step {
    void run() throws IOException;
  }

  NewFile(OutputFile file) {
    this.file = file;
  }

  /** Appends native bytes, by way of the array. */
  void write(ByteBuffer bytes, byte[] transfer) {
    size += bytes.remaining();
    attempt(
        () -> {
          while (bytes.hasRemaining()) {
            int count = Math.min(bytes.remaining(), transfer.length);
            bytes.get(transfer, 0, count);
            create().write(transfer, 0, count);
          }
        });
  }

  /** Closes the file, and returns how many bytes {@link #write} was given. */
  long complete() {
    attempt(() -> create().close());
    stream = null;
    return size;
  }

  /** Closes the stream, if it is open, whatever state it is in. */
  void abandon() {
    try {
      if (stream != null) {
        complete();
      }
    } catch (UncheckedIOException e) {
      LOG.debug("Could not close {}, which is to be removed", location(), e);
      stream = null;
    }
  }

  /** Runs a step. Hadoop reports a full local disk as an FSError, and object stores unchecked. */
  void attempt(Step step) {
    try {
      step.run();
    } catch (IOException | RuntimeException | FSError e) {
      Throwable cause = e;
      while (cause.getCause() != null) {
        cause = cause.getCause();
      }
      String message = "Cannot write " + location() + ": " + cause;
      throw new UncheckedIOException(
          message, e instanceof IOException checked ? checked : new IOException(e));
    }
  }

  @Override
  public PositionOutputStream create() {
    if (stream == null) {
      stream = file.createOrOverwrite();
    }
    return stream;
  }

  @Override
  public PositionOutputStream createOrOverwrite() {
    return create();
  }

  @Override
  public String location() {
    return file.location();
  }

  @Override
  public InputFile toInputFile() {
    return file.toInputFile();
  }
}
