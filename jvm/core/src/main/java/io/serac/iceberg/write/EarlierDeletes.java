package io.serac.iceberg.write;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.data.DeleteLoader;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.DeleteFileSet;

/** Loads the deletes that a data file already has, for the engine to merge into its new ones. */
final class EarlierDeletes {
  private final Map<String, DeleteFileSet> byDataFile;
  private final DeleteLoader loader;
  private final List<DeleteFile> replaced = new ArrayList<>();

  EarlierDeletes(FileIO io, Map<String, DeleteFileSet> byDataFile) {
    this.byDataFile = byDataFile == null ? Map.of() : byDataFile;
    loader = new BaseDeleteLoader(io::newInputFile);
  }

  /** A chunk for DeleteWrite's earlier_input. */
  byte[] chunk(String dataFile) {
    DeleteFileSet files = byDataFile.get(dataFile);
    if (files == null) {
      return new byte[0];
    }
    PositionDeleteIndex positions = loader.loadPositionDeletes(files, dataFile);
    positions.deleteFiles().stream().filter(ContentFileUtil::isFileScoped).forEach(replaced::add);
    ByteBuffer blob = positions.serialize();
    return ByteBuffer.allocate(Long.BYTES + blob.remaining())
        .order(ByteOrder.LITTLE_ENDIAN)
        .putLong(positions.cardinality())
        .put(blob)
        .array();
  }

  /** The files that have been merged, less those that other data files still need. */
  List<DeleteFile> replaced() {
    return replaced;
  }
}
