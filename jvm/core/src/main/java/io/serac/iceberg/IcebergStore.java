package io.serac.iceberg;

import io.serac.files.ByteSource;
import io.serac.files.FilePart;
import io.serac.files.FileStore;
import io.serac.files.HadoopSource;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.hadoop.HadoopInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.util.ContentFileUtil;

/** The files of a FileIO. Each is judged by its own kind, whichever FileIOs it came through. */
public record IcebergStore(FileIO io) implements FileStore {
  @Override
  public ByteSource file(String location, long size) {
    InputFile file = io.newInputFile(location, size);
    if (file instanceof HadoopInputFile hadoop) {
      return new HadoopSource(hadoop.getFileSystem(), hadoop.getPath());
    }
    return AdlsInternals.of(file).orElseGet(() -> new StreamSource(file));
  }

  /** What is read of a delete file. */
  public static FilePart partOf(DeleteFile file) {
    long size = file.fileSizeInBytes();
    return ContentFileUtil.isDV(file)
        ? new FilePart(file.location(), size, file.contentOffset(), file.contentSizeInBytes(), true)
        : new FilePart(file.location(), size, 0, size, false);
  }
}
