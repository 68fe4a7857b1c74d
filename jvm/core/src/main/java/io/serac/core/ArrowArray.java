package io.serac.core;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Copies from an array of the Arrow C Data Interface, while the engine keeps it. */
public final class ArrowArray {
  private static final int LENGTH = 0;
  private static final int BUFFERS = 40;
  private static final int CHILDREN = 48;

  private final ByteBuffer struct;

  /** Takes an address from {@link NativeTask#nextBatch}. */
  public ArrowArray(long address) {
    struct = view(address, CHILDREN + Long.BYTES);
  }

  public int length() {
    return (int) struct.getLong(LENGTH);
  }

  public ArrowArray child(int index) {
    return new ArrowArray(pointer(CHILDREN, index));
  }

  /** The first bytes of a buffer, or null if it is absent. */
  public byte[] buffer(int index, long size) {
    long address = pointer(BUFFERS, index);
    return address == 0 ? null : Engine.copy(address, Math.toIntExact(size));
  }

  private long pointer(int list, int index) {
    return view(struct.getLong(list) + (long) Long.BYTES * index, Long.BYTES).getLong();
  }

  private static ByteBuffer view(long address, int size) {
    return ByteBuffer.wrap(Engine.copy(address, size)).order(ByteOrder.LITTLE_ENDIAN);
  }
}
