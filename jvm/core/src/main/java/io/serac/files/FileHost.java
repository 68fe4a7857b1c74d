package io.serac.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.serac.core.Host;
import io.serac.core.Output;
import io.serac.core.SpillFiles;
import java.io.IOException;
import java.nio.ByteBuffer;

/** The part of a host that passes calls on to a task's table files and spill files. */
public abstract class FileHost implements Host {
  protected abstract FileReader reader(String location);

  protected abstract SpillFiles spillFiles();

  protected abstract Output output();

  @Override
  public long fileSize(byte[] location) throws IOException {
    String name = new String(location, UTF_8);
    return reader(name).open(name);
  }

  @Override
  public void fileRead(byte[] location, long offset, ByteBuffer destination) throws IOException {
    String name = new String(location, UTF_8);
    reader(name).read(name, offset, destination);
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
