package io.serac.flink.stream;

import java.util.Iterator;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * Binary rows, each after its size, which travel as one record and never change.
 *
 * <p>Flink sends a record to one channel. So a batch is emitted in <i>rounds</i>: in each, every
 * partitioner on its way picks its next piece, and asks for another round if it has more. Other
 * readers take the whole batch in the first.
 */
public final class Batch {
  static final Batch EMPTY = new Batch(new byte[0], 0, 0, 0);

  final byte[] bytes;
  final int offset;
  final int size;
  private final int count;

  int round;
  boolean needsAnotherRound;
  boolean hasLeftTask;
  Batch piece; // between a partitioner and its edge's serializer

  public Batch(byte[] bytes, int offset, int size, int count) {
    this.bytes = bytes;
    this.offset = offset;
    this.size = size;
    this.count = count;
  }

  public int count() {
    return count;
  }

  /** How many times it was emitted. */
  public int rounds() {
    return round;
  }

  /** Views of the rows. */
  public Iterable<BinaryRowData> rows(int arity) {
    MemorySegment[] segments = {MemorySegmentFactory.wrap(bytes)};
    return () ->
        new Iterator<>() {
          private int position = offset;

          @Override
          public boolean hasNext() {
            return position < offset + size;
          }

          @Override
          public BinaryRowData next() {
            BinaryRowData row = new BinaryRowData(arity);
            row.pointTo(segments, position + Integer.BYTES, Runs.intAt(bytes, position));
            position += Integer.BYTES + row.getSizeInBytes();
            return row;
          }
        };
  }
}
