package io.serac.iceberg;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.ScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;

/**
 * A field that equality deletes compare: a column, and the positions that lead into its structs.
 */
public record EqualityKey(NestedField column, List<Integer> path) {

  public NestedField field() {
    return FieldMessages.descend(column, path);
  }

  /** The ids of the fields that a delete file compares, in order; none for position deletes. */
  static List<Integer> ids(DeleteFile file) {
    return file.content() == FileContent.EQUALITY_DELETES
        ? file.equalityFieldIds().stream().distinct().sorted().toList()
        : List.of();
  }

  /** The ids of the fields that any delete of these tasks compares, in order. */
  static List<Integer> ids(Collection<? extends ScanTask> tasks) {
    return tasks.stream()
        .flatMap(task -> ScanMessages.deletes(task).stream())
        .filter(file -> file.content() == FileContent.EQUALITY_DELETES)
        .flatMap(file -> file.equalityFieldIds().stream())
        .distinct()
        .sorted()
        .toList();
  }

  /** Where to look for a table's keys: its current schema, then all from the latest back. */
  public static List<Schema> schemasOf(Table table) {
    Comparator<Schema> latestFirst = Comparator.comparingInt(Schema::schemaId).reversed();
    Stream<Schema> all = table.schemas().values().stream().sorted(latestFirst);
    return Stream.concat(Stream.of(table.schema()), all).toList();
  }

  /** The keys of tasks that {@link ScanMessages#whyNot} accepts. */
  public static List<EqualityKey> findAll(
      List<Schema> schemas, List<NestedField> columns, Collection<? extends ScanTask> tasks) {
    return ids(tasks).stream().map(id -> find(schemas, columns, id).orElseThrow()).toList();
  }

  /** A column that the scan reads itself has the scan's type, so that it is decoded once. */
  static Optional<EqualityKey> find(List<Schema> schemas, List<NestedField> columns, int id) {
    return schemas.stream()
        .map(Schema::columns)
        .flatMap(List::stream)
        .flatMap(column -> new EqualityKey(column, List.of()).search(id).stream())
        .findFirst()
        .map(key -> key.asReadAmong(columns));
  }

  private EqualityKey asReadAmong(List<NestedField> columns) {
    return columns.stream()
        .filter(read -> path.isEmpty() && read.fieldId() == column.fieldId())
        .map(read -> new EqualityKey(read, path))
        .findFirst()
        .orElse(this);
  }

  private Optional<EqualityKey> search(int id) {
    NestedField field = field();
    Optional<EqualityKey> found = field.fieldId() == id ? Optional.of(this) : Optional.empty();
    int children = field.type().isStructType() ? field.type().asStructType().fields().size() : 0;
    for (int i = 0; found.isEmpty() && i < children; i++) {
      List<Integer> deeper = new ArrayList<>(path);
      deeper.add(i);
      found = new EqualityKey(column, deeper).search(id);
    }
    return found;
  }
}
