package io.serac.iceberg;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.AddedRowsScanTask;
import org.apache.iceberg.ChangelogScanTask;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ContentScanTask;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.DeletedDataFileScanTask;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.LongType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ContentFileUtil;

/** Which of the tasks that Iceberg plans can be described to the engine, and what they read. */
public final class ScanMessages {
  /** A column that holds where its split starts. The id is among Iceberg's reserved ones. */
  public static final NestedField SPLIT_START =
      NestedField.required(Integer.MAX_VALUE - 199, "_split_start", LongType.get());

  /** A column that holds its split's length. */
  public static final NestedField SPLIT_LENGTH =
      NestedField.required(Integer.MAX_VALUE - 198, "_split_length", LongType.get());

  private ScanMessages() {}

  /**
   * Says why the engine cannot read these columns from these tasks, if it cannot. The reason does
   * not depend on their order, which Iceberg does not fix.
   *
   * @param schemas where to look for the keys of equality deletes, in order
   */
  public static Optional<String> whyNot(
      List<Schema> schemas, List<NestedField> columns, Collection<? extends ScanTask> tasks) {
    if (!tasks.stream().allMatch(ScanMessages::readsDataFile)) {
      return Optional.of(
          tasks.stream().anyMatch(ChangelogScanTask.class::isInstance)
              ? "its changelog has row-level deletes"
              : "it reads a metadata table");
    }
    List<DataFile> files = tasks.stream().map(ScanMessages::dataFile).toList();
    List<DeleteFile> deletes =
        tasks.stream().flatMap(task -> deletes(task).stream()).distinct().toList();
    return otherFormats(files, Set.of(FileFormat.PARQUET))
        .map(formats -> "it reads " + formats + " files")
        .or(
            () ->
                otherFormats(deletes, Set.of(FileFormat.PARQUET, FileFormat.PUFFIN))
                    .map(formats -> "it reads " + formats + " delete files"))
        .or(
            () ->
                reasonIf(
                    Stream.concat(files.stream(), deletes.stream())
                        .anyMatch(file -> file.keyMetadata() != null),
                    "the table has encrypted files"))
        .or(
            () ->
                reasonIf(
                    deletes.stream().anyMatch(ScanMessages::isIncomplete),
                    "a manifest does not say what a delete file deletes by"))
        .or(() -> whyNotKeys(schemas, columns, tasks));
  }

  /** The data file of a task that {@link #whyNot} accepts. */
  public static DataFile dataFile(ScanTask task) {
    return (DataFile) ((ContentScanTask<?>) task).file();
  }

  /** The delete files that apply to such a task. */
  public static List<DeleteFile> deletes(ScanTask task) {
    if (task instanceof AddedRowsScanTask added) {
      return added.deletes();
    }
    return task instanceof DeletedDataFileScanTask deleted
        ? deleted.existingDeletes()
        : task.asFileScanTask().deletes();
  }

  private static boolean readsDataFile(ScanTask task) {
    return (task instanceof FileScanTask && !task.isDataTask())
        || task instanceof AddedRowsScanTask
        || task instanceof DeletedDataFileScanTask;
  }

  private static Optional<String> reasonIf(boolean condition, String reason) {
    return condition ? Optional.of(reason) : Optional.empty();
  }

  private static Optional<String> otherFormats(
      List<? extends ContentFile<?>> files, Set<FileFormat> known) {
    String names =
        files.stream()
            .map(ContentFile::format)
            .filter(format -> !known.contains(format))
            .map(FileFormat::name)
            .distinct()
            .sorted()
            .collect(Collectors.joining(" and "));
    return reasonIf(!names.isEmpty(), names);
  }

  private static boolean isIncomplete(DeleteFile file) {
    if (file.content() == FileContent.EQUALITY_DELETES) {
      return file.equalityFieldIds() == null || file.equalityFieldIds().isEmpty();
    }
    return ContentFileUtil.isDV(file)
        && (file.contentOffset() == null
            || file.contentSizeInBytes() == null
            || file.referencedDataFile() == null);
  }

  private static Optional<String> whyNotKeys(
      List<Schema> schemas, List<NestedField> columns, Collection<? extends ScanTask> tasks) {
    for (int id : EqualityKey.ids(tasks)) {
      NestedField key = EqualityKey.find(schemas, columns, id).map(EqualityKey::field).orElse(null);
      if (key == null) {
        return Optional.of("the equality delete key " + id + " is in no column or struct");
      }
      if (!key.type().isPrimitiveType() || !Values.isSupported(key.type())) {
        return Optional.of("the equality delete key " + key.name() + " has the type " + key.type());
      }
    }
    return Optional.empty();
  }
}
