package io.serac.iceberg;

import io.serac.proto.FileTask;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.ScanTask;
import org.apache.iceberg.hadoop.HadoopInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.PartitionUtil;

/** Turns what Iceberg planned into the engine's messages. */
public final class ScanMessages {
  private ScanMessages() {}

  /** Says why the engine cannot read these columns from these tasks, if it cannot. */
  public static Optional<String> whyNot(
      List<NestedField> columns, Collection<? extends ScanTask> tasks) {
    for (ScanTask task : tasks) {
      if (!task.isFileScanTask() || task.isDataTask()) {
        return Optional.of("it reads a metadata table");
      }
      FileScanTask file = task.asFileScanTask();
      if (file.file().format() != FileFormat.PARQUET) {
        return Optional.of("it reads " + otherFormats(tasks) + " files");
      }
      if (!file.deletes().isEmpty()) {
        return Optional.of("the table has delete files");
      }
      if (file.file().keyMetadata() != null) {
        return Optional.of("the table has encrypted files");
      }
    }
    for (NestedField column : columns) {
      if (MetadataColumns.isMetadataColumn(column.fieldId())) {
        return Optional.of("it reads the metadata column " + column.name());
      }
    }
    return Optional.empty();
  }

  /** Sorted, since Iceberg lists files in no fixed order. */
  private static String otherFormats(Collection<? extends ScanTask> tasks) {
    return tasks.stream()
        .map(task -> task.asFileScanTask().file().format())
        .filter(format -> format != FileFormat.PARQUET)
        .map(FileFormat::name)
        .distinct()
        .sorted()
        .collect(Collectors.joining(" and "));
  }

  /** Describes one split. With {@code directIo} set, its local files are read without it. */
  public static FileTask fileTask(
      FileScanTask task, List<NestedField> columns, Optional<FileIO> directIo) {
    String location = task.file().location();
    FileTask.Builder message =
        FileTask.newBuilder().setLocation(location).setStart(task.start()).setLength(task.length());
    directIo.flatMap(io -> localPath(io, location)).ifPresent(message::setLocalPath);
    Map<Integer, ?> constants = PartitionUtil.constantsMap(task);
    for (int i = 0; i < columns.size(); i++) {
      NestedField field = columns.get(i);
      if (constants.containsKey(field.fieldId())) {
        FileTask.Constant.Builder constant = FileTask.Constant.newBuilder().setColumn(i);
        Object value = constants.get(field.fieldId());
        if (value != null) {
          constant.setValue(Values.encode(field.type(), value));
        }
        message.addConstants(constant);
      }
    }
    return message.build();
  }

  /** Only Hadoop's own local file system is bypassed: any other may do more than read. */
  private static Optional<String> localPath(FileIO io, String location) {
    if ((location.startsWith("file:") || location.startsWith("/"))
        && io.newInputFile(location) instanceof HadoopInputFile file
        && file.getFileSystem().getClass() == LocalFileSystem.class) {
      return Optional.of(file.getPath().toUri().getPath());
    }
    return Optional.empty();
  }
}
