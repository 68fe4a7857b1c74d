package io.serac.flink.read;

import io.serac.files.FileReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.flink.source.reader.RecordAndPosition;
import org.apache.iceberg.flink.source.split.IcebergSourceSplit;
import org.apache.iceberg.io.CloseableIterator;

/** Goes through a split's files from where it was left, and numbers their rows as stock does. */
final class SplitRecords<T>
    implements CloseableIterator<RecordsWithSplitIds<RecordAndPosition<T>>> {
  private final NativeReaderFunction<T> owner;
  private final String splitId;
  private final List<FileScanTask> tasks;
  private final FileReader reader;
  private int fileOffset;
  private long rowOffset;
  private long emittedRows; // of this file, before a restore
  private FileRows file;
  private Records<T> pending;

  SplitRecords(NativeReaderFunction<T> owner, IcebergSourceSplit split) {
    this.owner = owner;
    splitId = split.splitId();
    tasks = List.copyOf(split.task().files());
    fileOffset = split.fileOffset();
    emittedRows = split.recordOffset();
    reader = owner.newFileReader(tasks.subList(fileOffset, tasks.size()));
  }

  @Override
  public boolean hasNext() {
    while (pending == null && fileOffset < tasks.size() && !owner.isAtLimit()) {
      if (file == null) {
        file = owner.open(tasks.get(fileOffset), reader);
      }
      List<RowData> rows = file.next();
      if (rows == null) {
        finishFile();
      } else {
        take(owner.withinLimit(rows));
      }
    }
    return pending != null;
  }

  /** Even a batch without rows is handed over, so that a cancelled reader soon stops. */
  private void take(List<RowData> rows) {
    int skipped = (int) Math.max(0, Math.min(emittedRows - rowOffset, rows.size()));
    List<RowData> rest = skipped == 0 ? rows : rows.subList(skipped, rows.size());
    pending =
        rest instanceof BinaryRows whole
            ? Records.ofBatches(splitId, fileOffset, rowOffset, whole.batches())
            : Records.ofRows(splitId, fileOffset, rowOffset + skipped, rest, owner.converter());
    rowOffset += rows.size();
  }

  private void finishFile() {
    if (rowOffset < emittedRows) {
      throw new IllegalStateException(
          "cannot resume %s after row %d: it yields only %d"
              .formatted(tasks.get(fileOffset).file().location(), emittedRows, rowOffset));
    }
    closeFile();
    fileOffset++;
    rowOffset = 0;
    emittedRows = 0;
  }

  @Override
  public Records<T> next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    Records<T> records = pending;
    pending = null;
    return records;
  }

  private void closeFile() {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      file = null;
    }
  }

  @Override
  public void close() {
    try (reader) {
      closeFile();
    }
  }
}
