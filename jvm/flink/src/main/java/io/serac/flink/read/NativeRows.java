package io.serac.flink.read;

import io.serac.core.ArrowArray;
import io.serac.core.NativeStream;
import io.serac.files.FileReader;
import io.serac.flink.read.RowGroups.Range;
import io.serac.flink.runtime.EngineRun;
import io.serac.flink.runtime.Settings;
import io.serac.iceberg.DeleteGroups;
import io.serac.iceberg.EqualityKey;
import io.serac.iceberg.FieldMessages;
import io.serac.iceberg.LocalPaths;
import io.serac.iceberg.ScanMessages;
import io.serac.iceberg.SplitMessages;
import io.serac.iceberg.TypeMessages;
import io.serac.proto.FileTask;
import io.serac.proto.IcebergSplit;
import io.serac.proto.IcebergTable;
import io.serac.proto.Node;
import io.serac.proto.ParquetFiles;
import io.serac.proto.Scan;
import java.io.IOException;
import java.util.AbstractList;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.flink.FlinkSourceFilter;
import org.apache.iceberg.types.Types.NestedField;

/** Reads a file in the engine. */
final class NativeRows implements FileRows {
  /** Everything goes through the FileIO, so that Hadoop's checksums of local files count. */
  private static final LocalPaths NO_LOCAL_PATHS = new LocalPaths(Optional.empty());

  private final Schema schema; // the job's
  private final WiderDecimals decimals;
  private final FlinkSourceFilter filter; // null if the engine has all the filters
  private final EngineRun run;
  private final byte[] shape; // null unless its rows are wanted in batches, and can be

  static Optional<String> whyNot(ReadSpec spec, Conditions conditions, FileScanTask task) {
    if (asksForRowGroups(conditions, task) && task.file().splitOffsets() == null) {
      return Optional.of("its filter depends on row groups, which a manifest does not list");
    }
    return ScanMessages.whyNot(keySchemas(spec, task), spec.schema().columns(), List.of(task));
  }

  /** The task's schema may be later than the job's, and so may its delete files. */
  private static List<Schema> keySchemas(ReadSpec spec, FileScanTask task) {
    return List.of(task.schema(), spec.tableSchema());
  }

  private static boolean asksForRowGroups(Conditions conditions, FileScanTask task) {
    return conditions.dependsOnRowGroups() && task.residual().op() != Operation.TRUE;
  }

  NativeRows(
      Settings settings,
      ReadSpec planned,
      Conditions plannedConditions,
      FileScanTask task,
      FileReader reader,
      byte[] wantedShape) {
    schema = planned.schema();
    decimals = new WiderDecimals(planned, task);
    ReadSpec spec = decimals.isEmpty() ? planned : planned.withSchema(decimals.widen(schema));
    Conditions conditions = decimals.isEmpty() ? plannedConditions : new Conditions(spec);
    filter =
        conditions.reasons().isEmpty()
            ? null
            : new FlinkSourceFilter(
                spec.schema(),
                spec.filters().stream().reduce(Expressions::and).orElseThrow(),
                spec.caseSensitive());
    shape = filter == null && decimals.isEmpty() ? wantedShape : null;
    List<NestedField> columns = spec.schema().columns();
    List<EqualityKey> keys = EqualityKey.findAll(keySchemas(spec, task), columns, List.of(task));
    IcebergSplit.Builder own = IcebergSplit.newBuilder();
    DeleteGroups.ofOne(task).forEach(group -> own.addOwnDeletes(group.message(NO_LOCAL_PATHS)));
    FileTask.Builder file =
        new SplitMessages(columns, keys, NO_LOCAL_PATHS, task.spec()::partitionType)
            .fileTask(task, own);
    Queue<byte[]> chunks = new ArrayDeque<>();
    for (Range range :
        asksForRowGroups(conditions, task)
            ? RowGroups.kept(spec, task)
            : List.of(new Range(task.start(), task.start() + task.length()))) {
      chunks.add(
          file.setStart(range.start())
              .setLength(range.end() - range.start())
              .build()
              .toByteArray());
    }
    Node.Builder root =
        Node.newBuilder().setScan(scan(spec, keys).addAllConditions(conditions.messages()));
    run = new EngineRun(settings, root, input -> chunks.poll(), reader, null);
  }

  private static Scan.Builder scan(ReadSpec spec, List<EqualityKey> keys) {
    FieldMessages fields = new FieldMessages(spec.nameMapping());
    Scan.Builder scan = Scan.newBuilder().setInput(0).setParquet(ParquetFiles.getDefaultInstance());
    IcebergTable.Builder table =
        IcebergTable.newBuilder().setHasNameMapping(fields.hasNameMapping());
    for (NestedField column : spec.schema().columns()) {
      scan.addOutput(scan.getColumnsCount());
      scan.addColumns(fields.field(column, TypeMessages.of(column.type())));
    }
    for (EqualityKey key : keys) {
      table.addKeyColumns(
          fields.field(key.column(), key.path(), TypeMessages.of(key.field().type())));
    }
    return scan.setIceberg(table);
  }

  @Override
  public List<RowData> next() {
    long address = run.nextBatch();
    if (address == 0) {
      return null;
    }
    ArrowArray batch = new ArrowArray(address);
    if (shape != null && NativeStream.canHold(shape, address)) {
      return BinaryRows.of(shape, address, batch.length());
    }
    Column[] columns = NestedValues.children(schema.asStruct(), batch, decimals);
    int length = batch.length();
    List<RowData> rows =
        new AbstractList<>() {
          @Override
          public RowData get(int row) {
            return new BatchRow(columns, row);
          }

          @Override
          public int size() {
            return length;
          }
        };
    return filter == null ? rows : rows.stream().filter(filter::filter).toList();
  }

  @Override
  public void close() throws IOException {
    run.close();
  }
}
