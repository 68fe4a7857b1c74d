package io.serac.core;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.GeneralSecurityException;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Supplier;

/** One task's temporary files. Each loses its name once open, so even a kill leaves none behind. */
public final class SpillFiles implements Closeable {
  private static final int CIPHER_STEP_BYTES = 256 << 10;

  /** The cipher is null for a file in plain text. */
  private record OpenFile(Path path, FileChannel channel, SpillCipher cipher) {}

  private final Supplier<Path> newPath;
  private final OptionalInt keyBits;
  private final Map<Integer, OpenFile> files = new HashMap<>();
  private ByteBuffer encrypted;
  private long writtenBytes;

  /** Takes a source of unused paths, and a size of key if the files are to be encrypted. */
  public SpillFiles(Supplier<Path> newPath, OptionalInt keyBits) {
    this.newPath = newPath;
    this.keyBits = keyBits;
  }

  /** Appends to a file, which the first call with its number creates. */
  public void write(int number, ByteBuffer bytes) throws IOException {
    Path path = files.containsKey(number) ? files.get(number).path : newPath.get();
    try {
      OpenFile file = files.containsKey(number) ? files.get(number) : create(number, path);
      while (bytes.hasRemaining()) {
        ByteBuffer piece = file.cipher == null ? bytes : encryptSome(file, bytes);
        while (piece.hasRemaining()) {
          writtenBytes += file.channel.write(piece);
        }
      }
    } catch (IOException | GeneralSecurityException e) {
      throw new IOException("could not write the spill file " + path + ": " + e, e);
    }
  }

  private OpenFile create(int number, Path path) throws IOException, GeneralSecurityException {
    SpillCipher cipher = keyBits.isPresent() ? new SpillCipher(keyBits.getAsInt()) : null;
    FileChannel channel =
        FileChannel.open(
            path,
            StandardOpenOption.CREATE,
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE);
    files.put(number, new OpenFile(path, channel, cipher));
    return files.get(number);
  }

  private ByteBuffer encryptSome(OpenFile file, ByteBuffer bytes)
      throws IOException, GeneralSecurityException {
    if (encrypted == null) {
      encrypted = ByteBuffer.allocate(CIPHER_STEP_BYTES);
    }
    int size = Math.min(bytes.remaining(), CIPHER_STEP_BYTES);
    file.cipher.apply(file.channel.position(), bytes.slice().limit(size), encrypted.clear());
    bytes.position(bytes.position() + size);
    return encrypted.flip();
  }

  /** Fills the rest of the buffer from a file. */
  public void read(int number, long offset, ByteBuffer destination) throws IOException {
    OpenFile file = files.get(number);
    ByteBuffer rest = destination.slice();
    try {
      while (rest.hasRemaining()) {
        if (file.channel.read(rest, offset + rest.position()) < 0) {
          throw new EOFException("it is cut short");
        }
      }
      if (file.cipher != null) {
        file.cipher.apply(offset, rest.flip(), destination.slice());
      }
    } catch (IOException | GeneralSecurityException e) {
      throw new IOException("could not read the spill file " + file.path + ": " + e, e);
    }
  }

  /** Removes a file. */
  public void remove(int number) throws IOException {
    files.remove(number).channel.close();
  }

  /** Returns how many bytes have ever been written. */
  public long writtenBytes() {
    return writtenBytes;
  }

  @Override
  public void close() throws IOException {
    for (int number : files.keySet().toArray(new Integer[0])) {
      remove(number);
    }
  }
}
