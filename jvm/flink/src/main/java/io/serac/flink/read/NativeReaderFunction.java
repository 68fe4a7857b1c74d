package io.serac.flink.read;

import io.serac.files.Fetcher;
import io.serac.files.FilePart;
import io.serac.files.FileReader;
import io.serac.flink.runtime.NativeMemory;
import io.serac.flink.runtime.Settings;
import io.serac.iceberg.DeleteGroups;
import io.serac.iceberg.IcebergStore;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.function.SerializableFunction;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.flink.source.reader.ReaderFunction;
import org.apache.iceberg.flink.source.reader.RecordAndPosition;
import org.apache.iceberg.flink.source.split.IcebergSourceSplit;
import org.apache.iceberg.io.CloseableIterator;

/** Opens one reader's splits in turn. A file that the engine cannot read is left to Iceberg. */
final class NativeReaderFunction<T> implements ReaderFunction<T> {
  private static final long serialVersionUID = 1L;
  private static final long PREFETCH_BYTES = 32 << 20;

  private final String work;
  private final Settings settings;
  private final ReadSpec spec;
  private final SerializableFunction<RowData, T> converter;
  private final HashSet<String> loggedReasons = new HashSet<>();
  private byte[] shape; // null unless it yields batches
  private transient Conditions conditions;
  private transient long rowCount;

  NativeReaderFunction(
      String work, Settings settings, ReadSpec spec, SerializableFunction<RowData, T> converter) {
    this.work = work;
    this.settings = settings;
    this.spec = spec;
    this.converter = converter;
  }

  @Override
  public CloseableIterator<RecordsWithSplitIds<RecordAndPosition<T>>> apply(
      IcebergSourceSplit split) {
    if (conditions == null) {
      conditions = new Conditions(spec);
    }
    return new SplitRecords<>(this, split);
  }

  Schema schema() {
    return spec.schema();
  }

  /** From now on, a record may be a batch of rows with this shape. */
  void yieldBatches(byte[] rowShape) {
    shape = rowShape;
  }

  FileReader newFileReader(List<FileScanTask> tasks) {
    List<FilePart> parts = new ArrayList<>();
    for (FileScanTask task : tasks) {
      if (whyNot(task).isEmpty()) {
        DataFile file = task.file();
        DeleteGroups.ofOne(task)
            .forEach(
                group -> group.files().forEach(deletes -> parts.add(IcebergStore.partOf(deletes))));
        parts.add(
            new FilePart(
                file.location(), file.fileSizeInBytes(), task.start(), task.length(), false));
      }
    }
    Fetcher fetcher = new Fetcher(new NativeMemory(settings.memoryBytes()), PREFETCH_BYTES);
    return new FileReader(new IcebergStore(spec.io()), parts, fetcher);
  }

  FileRows open(FileScanTask task, FileReader reader) {
    Optional<String> reason = whyNot(task);
    if (reason.isEmpty()) {
      return new NativeRows(settings, spec, conditions, task, reader, shape);
    }
    if (loggedReasons.add(reason.get())) {
      settings.fallBack("part of " + work, reason.get());
    }
    return new StockRows(spec, task);
  }

  private Optional<String> whyNot(FileScanTask task) {
    return settings.loadFailure().or(() -> NativeRows.whyNot(spec, conditions, task));
  }

  Function<RowData, T> converter() {
    return converter;
  }

  boolean isAtLimit() {
    return spec.limit() > 0 && rowCount >= spec.limit();
  }

  /** Counts the rows, and returns those that the limit lets through. */
  List<RowData> withinLimit(List<RowData> rows) {
    long before = rowCount;
    rowCount += rows.size();
    return isAtLimit() ? rows.subList(0, (int) (spec.limit() - before)) : rows;
  }
}
