package io.serac.flink.stream;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;

/** Gathers runs for the engine: each is a size in four little-endian bytes, and that many more. */
final class Runs {
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private byte[] bytes = new byte[0];
  private int size;
  private int count;

  static int intAt(byte[] bytes, int position) {
    return (int) INTS.get(bytes, position);
  }

  static long longAt(byte[] bytes, int position) {
    return (long) LONGS.get(bytes, position);
  }

  void add(byte[] run) {
    int start = extend(run.length);
    System.arraycopy(run, 0, bytes, start, run.length);
  }

  void add(BinaryRowData row) {
    int start = extend(row.getSizeInBytes());
    BinarySegmentUtils.copyToBytes(
        row.getSegments(), row.getOffset(), bytes, start, row.getSizeInBytes());
  }

  private int extend(int length) {
    int start = size + Integer.BYTES;
    size = Math.addExact(start, length);
    if (size > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(size, size + size / 2));
    }
    INTS.set(bytes, start - Integer.BYTES, length);
    count++;
    return start;
  }

  int size() {
    return size;
  }

  int count() {
    return count;
  }

  /** Returns the runs, which last until the next is added, and starts again. */
  Batch take() {
    Batch batch = new Batch(bytes, 0, size, count);
    size = 0;
    count = 0;
    return batch;
  }

  byte[] toArray() {
    return Arrays.copyOf(bytes, size);
  }
}
