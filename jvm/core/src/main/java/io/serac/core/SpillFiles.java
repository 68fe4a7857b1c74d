package io.serac.core;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** One task's temporary files. Each loses its name once open, so even a kill leaves none behind. */
public final class SpillFiles implements Closeable {
  private record OpenFile(Path path, FileChannel channel) {}

  private final Supplier<Path> newPath;
  private final Map<Integer, OpenFile> files = new HashMap<>();

  /** Takes a source of unused paths. */
  public SpillFiles(Supplier<Path> newPath) {
    this.newPath = newPath;
  }

  /** Appends to a file, which the first call with its number creates. */
  public void write(int number, ByteBuffer bytes) throws IOException {
    if (!files.containsKey(number)) {
      Path path = newPath.get();
      FileChannel channel =
          FileChannel.open(
              path,
              StandardOpenOption.CREATE,
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE);
      files.put(number, new OpenFile(path, channel));
    }
    OpenFile file = files.get(number);
    try {
      while (bytes.hasRemaining()) {
        file.channel.write(bytes);
      }
    } catch (IOException e) {
      throw new IOException("could not write the spill file " + file.path + ": " + e, e);
    }
  }

  /** Fills the buffer from a file. */
  public void read(int number, long offset, ByteBuffer destination) throws IOException {
    OpenFile file = files.get(number);
    while (destination.hasRemaining()) {
      if (file.channel.read(destination, offset + destination.position()) < 0) {
        throw new EOFException("the spill file " + file.path + " is cut short");
      }
    }
  }

  /** Removes a file. */
  public void remove(int number) throws IOException {
    files.remove(number).channel.close();
  }

  @Override
  public void close() throws IOException {
    for (int number : files.keySet().toArray(new Integer[0])) {
      remove(number);
    }
  }
}
