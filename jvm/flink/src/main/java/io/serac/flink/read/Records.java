package io.serac.flink.read;

import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.flink.source.reader.RecordAndPosition;

/** Hands some rows of one file from the thread that reads to the one that emits. */
final class Records<T> implements RecordsWithSplitIds<RecordAndPosition<T>> {
  private final List<RowData> rows;
  private final Function<RowData, T> converter;
  private final RecordAndPosition<T> position;
  private String splitId;
  private int next;

  /** The offsets are the file's in its split, and the first row's among those that it yields. */
  Records(
      String splitId,
      int fileOffset,
      long rowOffset,
      List<RowData> rows,
      Function<RowData, T> converter) {
    this.splitId = splitId;
    this.rows = rows;
    this.converter = converter;
    position = new RecordAndPosition<>(null, fileOffset, rowOffset);
  }

  @Override
  public String nextSplit() {
    String once = splitId;
    splitId = null;
    return once;
  }

  @Override
  public RecordAndPosition<T> nextRecordFromSplit() {
    if (next == rows.size()) {
      return null;
    }
    position.record(converter.apply(rows.get(next++)));
    return position;
  }

  @Override
  public Set<String> finishedSplits() {
    return Set.of();
  }
}
