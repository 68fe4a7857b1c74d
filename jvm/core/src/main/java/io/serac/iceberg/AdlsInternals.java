package io.serac.iceberg;

import io.serac.files.ByteSource;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import org.apache.iceberg.io.InputFile;

/**
 * A file of ADLSFileIO, read through the Azure client inside it. Iceberg's stream downloads the
 * file's first block as it opens, and its ranged reads run on past their ends.
 */
final class AdlsInternals implements ByteSource {
  private static final String FILE = "org.apache.iceberg.azure.adlsv2.ADLSInputFile";
  private static final int READ_PARAMETERS = 7;

  private final InputFile file;
  private final Object client;
  private final Method read;
  private final Constructor<?> range;

  private AdlsInternals(InputFile file) throws ReflectiveOperationException {
    this.file = file;
    Method accessor = file.getClass().getSuperclass().getDeclaredMethod("fileClient");
    accessor.setAccessible(true);
    client = accessor.invoke(file);
    read =
        Arrays.stream(client.getClass().getMethods())
            .filter(method -> method.getName().equals("readWithResponse"))
            .filter(method -> method.getParameterCount() == READ_PARAMETERS)
            .findFirst()
            .orElseThrow(NoSuchMethodException::new);
    range = read.getParameterTypes()[1].getConstructor(long.class, Long.class);
  }

  /** Empty for another kind of file, or one whose members are not the known ones. */
  static Optional<ByteSource> of(InputFile file) {
    try {
      return file.getClass().getName().equals(FILE)
          ? Optional.of(new AdlsInternals(file))
          : Optional.empty();
    } catch (ReflectiveOperationException e) {
      return Optional.empty();
    }
  }

  @Override
  public long size() {
    return file.getLength();
  }

  @Override
  public void read(long offset, byte[] destination) throws IOException {
    ByteBuffer room = ByteBuffer.wrap(destination);
    try {
      Object wanted = range.newInstance(offset, (long) destination.length);
      read.invoke(client, into(room), wanted, null, null, false, null, null);
    } catch (InvocationTargetException e) {
      throw new IOException(e.getCause());
    } catch (ReflectiveOperationException e) {
      throw new IOException(e);
    }
    if (room.hasRemaining()) {
      throw new EOFException("the file ends " + room.remaining() + " bytes early");
    }
  }

  private static OutputStream into(ByteBuffer room) {
    return new OutputStream() {
      @Override
      public void write(int value) {
        room.put((byte) value);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) {
        room.put(bytes, offset, length);
      }
    };
  }

  @Override
  public void close() {}
}
