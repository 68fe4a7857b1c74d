package io.serac.iceberg.write;

import com.google.protobuf.ByteString;
import io.serac.core.Output;
import io.serac.iceberg.write.Partitions.Partition;
import io.serac.proto.OutputEnd;
import io.serac.proto.OutputStart;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.io.WriteResult;
import org.apache.iceberg.util.DeleteFileSet;

/**
 * Puts one attempt's files where Iceberg would, through the table's FileIO, and describes them for
 * the commit. After the engine's last call comes {@link #finish}; {@link #abort} may come at any
 * time.
 */
public final class TableOutput implements Output {
  private static final int TRANSFER_BYTES = 256 << 10;

  private final Table table;
  private final WriteOptions options;
  private final Store store;
  private final ParquetSettings dataSettings;
  private final ParquetSettings deleteSettings;
  private final MetricsConfig metricsConfig;
  private final Partitions partitions;
  private final EarlierDeletes earlier;
  private final byte[] transfer = new byte[TRANSFER_BYTES];
  private final Map<Integer, Started> started = new HashMap<>();
  private final List<NewFile> created = new ArrayList<>();
  private final Queue<byte[]> unlisted = new ArrayDeque<>();
  private final WriteResult.Builder result = WriteResult.builder();
  private VectorFile vectors;
  private ByteString vectorBytes = ByteString.EMPTY;
  private String latestDataFile;

  /** A file that is not yet complete. A deletion vector has none of its own. */
  private record Started(OutputStart.Kind kind, Partition partition, NewFile file) {}

  /** What names new files, and the FileIO that holds them. */
  public record Store(FileIO io, OutputFileFactory dataNames, OutputFileFactory deleteNames) {

    /** The table's own. The numbers and the operation's id go into the files' names. */
    public static Store of(
        Table table, WriteOptions options, int partitionId, long taskId, String operationId) {
      OutputFileFactory.Builder names =
          OutputFileFactory.builderFor(table, partitionId, taskId).operationId(operationId);
      return new Store(
          table.io(),
          names.format(FileFormat.PARQUET).build(),
          options.deletes() == null
              ? null
              : names.format(options.deletes().format()).suffix("deletes").build());
    }
  }

  /**
   * Starts an attempt.
   *
   * @param rewritableDeletes by data file, the deletes to merge into its new ones; may be null
   */
  public TableOutput(
      Table table,
      WriteOptions options,
      Store store,
      Map<String, DeleteFileSet> rewritableDeletes) {
    this.table = table;
    this.options = options;
    this.store = store;
    dataSettings = new ParquetSettings(table, options, false);
    deleteSettings = new ParquetSettings(table, options, true);
    metricsConfig = MetricsConfig.forTable(table);
    partitions = new Partitions(table, options);
    earlier = new EarlierDeletes(store.io(), rewritableDeletes);
  }

  /** The next chunk of KeyedWrite's location_input, or null. */
  public byte[] nextDataFile() {
    return unlisted.poll();
  }

  /** The chunks of DeleteWrite's earlier_input. Each must be taken only when the engine asks. */
  public Iterator<byte[]> earlierDeletes() {
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return true;
      }

      @Override
      public byte[] next() {
        return earlier.chunk(latestDataFile);
      }
    };
  }

  @Override
  public void open(int file, ByteBuffer message) throws IOException {
    OutputStart start = OutputStart.parseFrom(message);
    Partition partition = partitions.of(start);
    for (ByteString dataFile : start.getDataFilesList()) {
      latestDataFile = dataFile.toStringUtf8();
      result.addReferencedDataFiles(latestDataFile);
    }
    NewFile own =
        switch (start.getKind()) {
          case DATA -> create(store.dataNames(), partition);
          case POSITION_DELETES, EQUALITY_DELETES -> create(store.deleteNames(), partition);
          case DELETION_VECTOR -> null;
        };
    started.put(file, new Started(start.getKind(), partition, own));
  }

  @Override
  public void write(int file, ByteBuffer bytes) {
    NewFile own = started.get(file).file();
    if (own == null) {
      vectorBytes = vectorBytes.concat(ByteString.copyFrom(bytes));
    } else {
      own.write(bytes, transfer);
    }
  }

  @Override
  public void close(int file, ByteBuffer message) throws IOException {
    OutputEnd end = OutputEnd.parseFrom(message);
    Started ended = started.remove(file);
    switch (ended.kind()) {
      case DATA -> result.addDataFiles(completeData(ended, end));
      case POSITION_DELETES -> result.addDeleteFiles(completeDeletes(ended, end));
      case EQUALITY_DELETES -> result.addDeleteFiles(completeEqualityDeletes(ended, end));
      case DELETION_VECTOR -> addVector(ended.partition(), end.getRowCount());
    }
  }

  /** Returns all that was written. */
  public WriteResult finish() {
    if (vectors != null) {
      result.addDeleteFiles(vectors.complete());
    }
    return result.addRewrittenDeleteFiles(earlier.replaced()).build();
  }

  /** Removes every file, complete or not, even on a cancelled thread. Failures are only logged. */
  public void abort() {
    boolean wasInterrupted = Thread.interrupted();
    try {
      created.forEach(NewFile::abandon);
      List<String> locations = created.stream().map(NewFile::location).toList();
      created.clear();
      if (!locations.isEmpty()) {
        CatalogUtil.deleteFiles(store.io(), locations, "uncommitted", false);
      }
    } finally {
      if (wasInterrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private NewFile create(OutputFileFactory names, Partition partition) {
    return track(
        partition.spec().isUnpartitioned()
            ? names.newOutputFile()
            : names.newOutputFile(partition.spec(), partition.values()));
  }

  private NewFile track(EncryptedOutputFile output) {
    NewFile file = new NewFile(output.encryptingOutputFile());
    created.add(file);
    return file;
  }

  private DataFile completeData(Started ended, OutputEnd end) {
    WriteOptions.Data data = options.data();
    if (options.keys() != null) {
      partitions.remember(ended.file().location(), ended.partition());
      unlisted.add(ended.file().location().getBytes(StandardCharsets.UTF_8));
    }
    // A table that was sent to a task may have to read its metadata again to list its orders.
    SortOrder order = data.sortOrderId() == 0 ? null : table.sortOrders().get(data.sortOrderId());
    return DataFiles.builder(ended.partition().spec())
        .withPartition(ended.partition().values())
        .withFormat(FileFormat.PARQUET)
        .withPath(ended.file().location())
        .withFileSizeInBytes(ended.file().complete())
        .withMetrics(FileMetrics.of(end, data.schema(), metricsConfig, dataSettings))
        .withSplitOffsets(end.getSplitOffsetsList())
        .withSortOrder(order)
        .build();
  }

  private DeleteFile completeDeletes(Started ended, OutputEnd end) {
    return completeEntry(ended, end)
        .withMetrics(FileMetrics.ofPositionDeletes(end, deleteSettings))
        .build();
  }

  private DeleteFile completeEqualityDeletes(Started ended, OutputEnd end) {
    WriteOptions.Keys keys = options.keys();
    return completeEntry(ended, end)
        .ofEqualityDeletes(keys.fieldIds().stream().mapToInt(id -> id).toArray())
        .withMetrics(FileMetrics.of(end, keys.schema(), metricsConfig, deleteSettings))
        .build();
  }

  private static FileMetadata.Builder completeEntry(Started ended, OutputEnd end) {
    return deleteEntry(ended.partition())
        .withFormat(FileFormat.PARQUET)
        .withPath(ended.file().location())
        .withFileSizeInBytes(ended.file().complete())
        .withSplitOffsets(end.getSplitOffsetsList());
  }

  private void addVector(Partition partition, long cardinality) {
    if (vectors == null) {
      vectors = new VectorFile(track(store.deleteNames().newOutputFile()));
    }
    vectors.add(
        deleteEntry(partition), latestDataFile, vectorBytes.asReadOnlyByteBuffer(), cardinality);
    vectorBytes = ByteString.EMPTY;
  }

  private static FileMetadata.Builder deleteEntry(Partition partition) {
    return FileMetadata.deleteFileBuilder(partition.spec())
        .ofPositionDeletes()
        .withPartition(partition.values());
  }
}
