package io.serac.files;

/** Where a scan's files are kept. */
public interface FileStore {
  /** Names a file, which its table says has this size. It makes no request. */
  ByteSource file(String location, long size);
}
