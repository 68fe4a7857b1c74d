package io.serac.iceberg.write;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.puffin.Blob;
import org.apache.iceberg.puffin.BlobMetadata;
import org.apache.iceberg.puffin.Puffin;
import org.apache.iceberg.puffin.PuffinWriter;
import org.apache.iceberg.puffin.StandardBlobTypes;

/** The Puffin file that holds all of a task's deletion vectors. */
final class VectorFile {
  /** Stands for the snapshot and the sequence number of the commit. */
  private static final long INHERITED = -1;

  private final NewFile file;
  private final List<FileMetadata.Builder> vectors = new ArrayList<>();
  private PuffinWriter writer;

  VectorFile(NewFile file) {
    this.file = file;
    file.attempt(() -> writer = Puffin.write(file).createdBy("serac").build());
  }

  /** Adds a vector, whose entry has only its partition so far. */
  void add(FileMetadata.Builder entry, String dataFile, ByteBuffer bytes, long cardinality) {
    Blob blob =
        new Blob(
            StandardBlobTypes.DV_V1,
            List.of(MetadataColumns.ROW_POSITION.fieldId()),
            INHERITED,
            INHERITED,
            bytes,
            null,
            Map.of("referenced-data-file", dataFile, "cardinality", Long.toString(cardinality)));
    file.attempt(
        () -> {
          BlobMetadata written = writer.write(blob);
          entry.withContentOffset(written.offset()).withContentSizeInBytes(written.length());
        });
    vectors.add(
        entry
            .withFormat(FileFormat.PUFFIN)
            .withPath(file.location())
            .withReferencedDataFile(dataFile)
            .withRecordCount(cardinality));
  }

  /** Completes the file, and returns an entry for each vector. */
  List<DeleteFile> complete() {
    file.attempt(writer::close); // In Iceberg 1.8, finishing leaves the stream open.
    return vectors.stream()
        .map(entry -> entry.withFileSizeInBytes(writer.fileSize()).build())
        .toList();
  }
}
