package io.serac.core;

/** One operator of a stream: see serac_stream.h. It belongs to one thread. */
public final class NativeStream implements AutoCloseable {
  private final Host host;
  private long handle;

  /** As SeracStreamHost. Its arrays are new, and exceptions pass through the engine. */
  public interface Host {
    void emit(byte[] rows, int count) throws Exception;

    void defer(byte[] row) throws Exception;

    /** The subkey is null for all of a key's entries. Returns null if they take too many bytes. */
    byte[] load(int state, byte[] key, byte[] subkey, int mostBytes) throws Exception;

    void store(byte[] changes) throws Exception;
  }

  /** Builds from a StreamOperator message. With a null host, it can only be closed. */
  public NativeStream(byte[] message, Host host) {
    Engine.requireLoaded();
    this.host = host;
    handle = open(message);
  }

  /** Returns how many of the rows it has processed. */
  public int process(int input, byte[] rows, int offset, int size) {
    return process(openHandle(), host, input, rows, offset, size);
  }

  public void fire(long windowEnd, byte[] keys, int size) {
    fire(openHandle(), host, windowEnd, keys, size);
  }

  public void advance(long watermark) {
    advance(openHandle(), host, watermark);
  }

  public void save(boolean forget) {
    save(openHandle(), host, forget);
  }

  public long lateRows() {
    return lateRows(openHandle());
  }

  public long heldBytes() {
    return heldBytes(openHandle());
  }

  private long openHandle() {
    if (handle == 0) {
      throw new IllegalStateException("the operator is closed");
    }
    return handle;
  }

  @Override
  public void close() {
    if (handle != 0) {
      close(handle);
      handle = 0;
    }
  }

  /** Returns the rows by channel. Sets the bytes and the rows of each, in pairs. */
  public static native byte[] route(
      byte[] shape, int[] keys, int keyGroups, byte[] rows, int offset, int size, int[] totals);

  /** Takes an address from {@link NativeTask#nextBatch}, as does the next. */
  public static native boolean canHold(byte[] shape, long batch);

  /** Returns some rows from {@code first} on, and sets how many. */
  public static native byte[] encode(
      byte[] shape, long batch, int first, int mostBytes, int[] count);

  private static native long open(byte[] message);

  private static native int process(
      long handle, Host host, int input, byte[] rows, int offset, int size);

  private static native void fire(long handle, Host host, long windowEnd, byte[] keys, int size);

  private static native void advance(long handle, Host host, long watermark);

  private static native void save(long handle, Host host, boolean forget);

  private static native long lateRows(long handle);

  private static native long heldBytes(long handle);

  private static native void close(long handle);
}
