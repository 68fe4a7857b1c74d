package io.serac.iceberg.write;

import com.google.protobuf.ByteString;
import io.serac.core.Output;
import io.serac.iceberg.write.Partitions.Partition;
import io.serac.proto.OutputEnd;
import io.serac.proto.OutputStart;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Table;
import org.apache.iceberg.encryption.EncryptedOutputFile;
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
  private final OutputFileFactory dataNames;
  private final OutputFileFactory deleteNames;
  private final ParquetSettings dataSettings;
  private final ParquetSettings deleteSettings;
  private final MetricsConfig metricsConfig;
  private final Partitions partitions;
  private final EarlierDeletes earlier;
  private final byte[] transfer = new byte[TRANSFER_BYTES];
  private final Map<Integer, Started> started = new HashMap<>();
  private final List<NewFile> created = new ArrayList<>();
  private final WriteResult.Builder result = WriteResult.builder();
  private VectorFile vectors;
  private ByteString vectorBytes = ByteString.EMPTY;
  private String latestDataFile;

  /** A file that is not yet complete. A deletion vector has none of its own. */
  private record Started(OutputStart.Kind kind, Partition partition, NewFile file) {}

  /**
   * The numbers and the operation's id go into the files' names.
   *
   * @param rewritableDeletes by data file, the deletes to merge into its new ones; may be null
   */
  public TableOutput(
      Table table,
      WriteOptions options,
      int partitionId,
      long taskId,
      String operationId,
      Map<String, DeleteFileSet> rewritableDeletes) {
    this.table = table;
    this.options = options;
    OutputFileFactory.Builder names =
        OutputFileFactory.builderFor(table, partitionId, taskId).operationId(operationId);
    dataNames = names.format(FileFormat.PARQUET).build();
    deleteNames =
        options.deletes() == null
            ? null
            : names.format(options.deletes().format()).suffix("deletes").build();
    dataSettings = new ParquetSettings(table, options, false);
    deleteSettings = new ParquetSettings(table, options, true);
    metricsConfig = MetricsConfig.forTable(table);
    partitions = new Partitions(table, options);
    earlier = new EarlierDeletes(table.io(), rewritableDeletes);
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
          case DATA -> create(dataNames, partition);
          case POSITION_DELETES -> create(deleteNames, partition);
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
        CatalogUtil.deleteFiles(table.io(), locations, "uncommitted", false);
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
    return DataFiles.builder(ended.partition().spec())
        .withPartition(ended.partition().values())
        .withFormat(FileFormat.PARQUET)
        .withPath(ended.file().location())
        .withFileSizeInBytes(ended.file().complete())
        .withMetrics(FileMetrics.of(end, data.schema(), metricsConfig, dataSettings))
        .withSplitOffsets(end.getSplitOffsetsList())
        .withSortOrder(table.sortOrders().get(data.sortOrderId()))
        .build();
  }

  private DeleteFile completeDeletes(Started ended, OutputEnd end) {
    return deleteEntry(ended.partition())
        .withFormat(FileFormat.PARQUET)
        .withPath(ended.file().location())
        .withFileSizeInBytes(ended.file().complete())
        .withMetrics(FileMetrics.ofPositionDeletes(end, deleteSettings))
        .withSplitOffsets(end.getSplitOffsetsList())
        .build();
  }

  private void addVector(Partition partition, long cardinality) {
    if (vectors == null) {
      vectors = new VectorFile(track(deleteNames.newOutputFile()));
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
