package io.serac.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.serac.core.Host;
import io.serac.core.Output;
import io.serac.core.SpillFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.slf4j.LoggerFactory;

/** The part of a host that passes calls on to a task's table files and spill files. */
public abstract class FileHost implements Host {
  protected abstract FileReader reader(String location);

  protected abstract SpillFiles spillFiles();

  protected abstract Output output();

  /** Whether the engine can do without a file, so that it is told of a failure and goes on. */
  protected boolean isExpendable(String location) {
    return false;
  }

  private void forgive(String location, IOException failure) throws IOException {
    if (!isExpendable(location)) {
      throw failure;
    }
    LoggerFactory.getLogger(FileHost.class).debug("The engine gives up on a file", failure);
  }

  @Override
  public long fileSize(byte[] location) throws IOException {
    String name = new String(location, UTF_8);
    try {
      return reader(name).open(name);
    } catch (IOException e) {
      forgive(name, e);
      return -1;
    }
  }

  @Override
  public boolean fileRead(byte[] location, long offset, ByteBuffer destination) throws IOException {
    String name = new String(location, UTF_8);
    try {
      reader(name).read(name, offset, destination);
      return true;
    } catch (IOException e) {
      forgive(name, e);
      return false;
    }
  }

  @Override
  public long fileRequestSize(byte[] location) {
    String name = new String(location, UTF_8);
    return reader(name).requestBytes(name);
  }

  @Override
  public boolean fileFetch(byte[] location, long offset, int size) {
    String name = new String(location, UTF_8);
    return reader(name).fetch(name, offset, size);
  }

  @Override
  public void fileDrop(byte[] location, long offset, int size) {
    String name = new String(location, UTF_8);
    reader(name).drop(name, offset);
  }

  @Override
  public void fileClose(byte[] location) {
    String name = new String(location, UTF_8);
    reader(name).close(name);
  }

  @Override
  public void spillWrite(int file, ByteBuffer bytes) throws IOException {
    spillFiles().write(file, bytes);
  }

  @Override
  public void spillRead(int file, long offset, ByteBuffer destination) throws IOException {
    spillFiles().read(file, offset, destination);
  }

  @Override
  public void spillRemove(int file) throws IOException {
    spillFiles().remove(file);
  }

  @Override
  public void outputOpen(int file, ByteBuffer message) throws IOException {
    output().open(file, message);
  }

  @Override
  public void outputWrite(int file, ByteBuffer bytes) throws IOException {
    output().write(file, bytes);
  }

  @Override
  public void outputClose(int file, ByteBuffer message) throws IOException {
    output().close(file, message);
  }
}
