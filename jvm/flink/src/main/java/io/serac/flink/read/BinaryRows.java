package io.serac.flink.read;

import io.serac.core.NativeStream;
import io.serac.flink.stream.Batch;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.data.RowData;

/** A scan's batch as Flink's binary rows. They are taken apart only if some must be skipped. */
final class BinaryRows extends AbstractList<RowData> {
  private static final int BATCH_BYTES = 192 << 10;

  private final List<Batch> batches;
  private final int arity;
  private final int size;
  private List<RowData> rows;

  private BinaryRows(List<Batch> batches, int arity, int size) {
    this.batches = batches;
    this.arity = arity;
    this.size = size;
  }

  /** Copies an Arrow batch that the shape can hold. */
  static BinaryRows of(byte[] shape, long address, int size) {
    List<Batch> batches = new ArrayList<>();
    int[] count = new int[1];
    for (int first = 0; first < size; first += count[0]) {
      byte[] bytes = NativeStream.encode(shape, address, first, BATCH_BYTES, count);
      batches.add(new Batch(bytes, 0, bytes.length, count[0]));
    }
    return new BinaryRows(batches, shape.length, size);
  }

  List<Batch> batches() {
    return batches;
  }

  @Override
  public RowData get(int index) {
    if (rows == null) {
      rows = new ArrayList<>();
      batches.forEach(batch -> batch.rows(arity).forEach(rows::add));
    }
    return rows.get(index);
  }

  @Override
  public int size() {
    return size;
  }
}
