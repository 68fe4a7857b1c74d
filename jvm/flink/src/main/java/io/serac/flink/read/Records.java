package io.serac.flink.read;

import io.serac.flink.stream.Batch;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.flink.source.reader.RecordAndPosition;

/** Hands some rows of one file from the thread that reads to the one that emits. */
final class Records<T> implements RecordsWithSplitIds<RecordAndPosition<T>> {
  private final int count;
  private final IntFunction<T> records;
  private final RecordAndPosition<T> position;
  private String splitId;
  private int next;

  /** The offsets are the file's in its split, and the first row's among those that it yields. */
  private Records(
      String splitId, int fileOffset, long rowOffset, int count, IntFunction<T> records) {
    this.splitId = splitId;
    this.count = count;
    this.records = records;
    position = new RecordAndPosition<>(null, fileOffset, rowOffset);
  }

  static <T> Records<T> ofRows(
      String splitId,
      int fileOffset,
      long rowOffset,
      List<RowData> rows,
      Function<RowData, T> converter) {
    return new Records<>(
        splitId, fileOffset, rowOffset, rows.size(), i -> converter.apply(rows.get(i)));
  }

  /** For a source whose type has been changed to take batches. */
  @SuppressWarnings("unchecked")
  static <T> Records<T> ofBatches(
      String splitId, int fileOffset, long rowOffset, List<Batch> batches) {
    return new Records<>(splitId, fileOffset, rowOffset, batches.size(), i -> (T) batches.get(i));
  }

  @Override
  public String nextSplit() {
    String once = splitId;
    splitId = null;
    return once;
  }

  @Override
  public RecordAndPosition<T> nextRecordFromSplit() {
    if (next == count) {
      return null;
    }
    T record = records.apply(next++);
    int rows = record instanceof Batch batch ? batch.count() : 1;
    position.set(record, position.fileOffset(), position.recordOffset() + rows);
    return position;
  }

  @Override
  public Set<String> finishedSplits() {
    return Set.of();
  }
}
