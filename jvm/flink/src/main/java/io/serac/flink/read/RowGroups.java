package io.serac.flink.read;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.flink.data.RowDataUtil;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.formats.ReadBuilder;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.util.PartitionUtil;

/** Asks Iceberg's own reader which of a task's row groups it would read. It decodes no row. */
final class RowGroups {
  /** A row group belongs to the range of a file's bytes that holds its middle. */
  record Range(long start, long end) {}

  private RowGroups() {}

  /** The file must have split offsets. */
  static List<Range> kept(ReadSpec spec, FileScanTask task) {
    long taskEnd = task.start() + task.length();
    NavigableSet<Long> ends = new TreeSet<>(task.file().splitOffsets());
    ends.pollFirst();
    ends.add(taskEnd);
    List<Range> kept = new ArrayList<>();
    long start = task.start();
    for (long end : ends.subSet(start, false, taskEnd, true)) {
      if (isKept(spec, task, new Range(start, end))) {
        int last = kept.size() - 1;
        boolean joins = last >= 0 && kept.get(last).end() == start;
        kept.add(new Range(joins ? kept.remove(last).start() : start, end));
      }
      start = end;
    }
    return kept;
  }

  private static boolean isKept(ReadSpec spec, FileScanTask task, Range range) {
    ReadBuilder<RowData, Object> reader =
        FormatModelRegistry.readBuilder(
            FileFormat.PARQUET, RowData.class, spec.io().newInputFile(task.file()));
    if (spec.nameMapping() != null) {
      reader.withNameMapping(NameMappingParser.fromJson(spec.nameMapping()));
    }
    try (CloseableIterable<RowData> rows =
        reader
            .project(spec.schema())
            .idToConstant(PartitionUtil.constantsMap(task, RowDataUtil::convertConstant))
            .split(range.start(), range.end() - range.start())
            .caseSensitive(spec.caseSensitive())
            .filter(task.residual())
            .build()) {
      return rows.iterator().hasNext();
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read " + task.file().location(), e);
    }
  }
}
