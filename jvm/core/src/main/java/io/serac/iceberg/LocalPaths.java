package io.serac.iceberg;

import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.hadoop.HadoopInputFile;
import org.apache.iceberg.io.FileIO;

/** Finds the files that the engine may read without their FileIO. */
public final class LocalPaths {
  private final Optional<FileIO> directIo;
  private final Map<String, Boolean> isLocalByPrefix = new HashMap<>();

  /** Without a FileIO to bypass, no file is local. */
  public LocalPaths(Optional<FileIO> directIo) {
    this.directIo = directIo;
  }

  /** Only Hadoop's own local file system is bypassed: any other may do more than read. */
  Optional<String> of(String location) {
    if (directIo.isEmpty() || !(location.startsWith("file:") || location.startsWith("/"))) {
      return Optional.empty();
    }
    URI uri = new Path(location).toUri();
    boolean isLocal =
        isLocalByPrefix.computeIfAbsent(
            uri.getScheme() + "://" + uri.getAuthority(),
            prefix ->
                directIo.get().newInputFile(location) instanceof HadoopInputFile file
                    && file.getFileSystem().getClass() == LocalFileSystem.class);
    return isLocal ? Optional.of(uri.getPath()) : Optional.empty();
  }
}
