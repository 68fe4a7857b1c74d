package io.serac.iceberg;

import com.google.protobuf.ByteString;
import io.serac.proto.FileTask;
import io.serac.proto.IcebergSplit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.ChangelogScanTask;
import org.apache.iceberg.ContentScanTask;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.ScanTask;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.util.PartitionUtil;

/** Describes the splits of one scan to the engine. */
public final class SplitMessages {
  private final List<NestedField> columns;
  private final List<NestedField> members; // of the columns that are structs, at any depth
  private final List<EqualityKey> keys;
  private final LocalPaths paths;
  private final StructType partitionType; // null unless _partition is read

  /** The type that all specs' partitions share is asked for only if _partition is read. */
  public SplitMessages(
      List<NestedField> columns,
      List<EqualityKey> keys,
      LocalPaths paths,
      Supplier<StructType> ofAllSpecs) {
    this.columns = columns;
    this.members =
        columns.stream()
            .filter(column -> column.fieldId() != MetadataColumns.PARTITION_COLUMN_ID)
            .flatMap(SplitMessages::membersOf)
            .toList();
    this.keys = keys;
    this.paths = paths;
    boolean readsPartition =
        columns.stream().anyMatch(c -> c.fieldId() == MetadataColumns.PARTITION_COLUMN_ID);
    partitionType = readsPartition ? ofAllSpecs.get() : null;
  }

  /** Adds to Iceberg's own part of the message, which has the deletes, and returns the whole. */
  public FileTask.Builder fileTask(ScanTask task, IcebergSplit.Builder own) {
    ContentScanTask<?> split = (ContentScanTask<?>) task;
    DataFile file = ScanMessages.dataFile(task);
    FileTask.Builder message =
        FileTask.newBuilder()
            .setLocation(file.location())
            .setStart(split.start())
            .setLength(split.length());
    paths.of(file.location()).ifPresent(message::setLocalPath);
    IcebergVersions.firstRowId(file).ifPresent(own::setFirstRowId);
    Optional.ofNullable(file.dataSequenceNumber()).ifPresent(own::setSequenceNumber);
    Map<Integer, Object> constants = constants(split);
    for (int i = 0; i < columns.size(); i++) {
      if (constants.containsKey(columns.get(i).fieldId())) {
        FileTask.Constant.Builder constant = FileTask.Constant.newBuilder().setColumn(i);
        encode(columns.get(i), constants).ifPresent(constant::setValue);
        message.addConstants(constant);
      }
    }
    for (EqualityKey key : keys) {
      byId(key.field(), constants).ifPresent(own::addKeyConstants);
    }
    for (NestedField member : members) {
      byId(member, constants).ifPresent(own::addNestedConstants);
    }
    return message.setIceberg(own);
  }

  private static Stream<NestedField> membersOf(NestedField field) {
    return field.type() instanceof StructType struct
        ? struct.fields().stream().flatMap(f -> Stream.concat(Stream.of(f), membersOf(f)))
        : Stream.empty();
  }

  private static Optional<IcebergSplit.Constant> byId(
      NestedField field, Map<Integer, Object> constants) {
    if (!constants.containsKey(field.fieldId())) {
      return Optional.empty();
    }
    IcebergSplit.Constant.Builder constant = IcebergSplit.Constant.newBuilder();
    encode(field, constants).ifPresent(constant::setValue);
    return Optional.of(constant.setFieldId(field.fieldId()).build());
  }

  private static Optional<ByteString> encode(NestedField field, Map<Integer, Object> constants) {
    Type type = field.type();
    Object value = constants.get(field.fieldId());
    if (value instanceof Number number && !Promotions.fits(type, number)) {
      throw new IllegalArgumentException(
          "cannot read %s: its partition has %s in column %s, which was widened after the query was planned with %s"
              .formatted(
                  constants.get(MetadataColumns.FILE_PATH.fieldId()), value, field.name(), type));
    }
    return Optional.ofNullable(value).map(v -> Values.encode(type, v));
  }

  /** The fields that have one value, perhaps null, throughout a split. */
  private Map<Integer, Object> constants(ContentScanTask<?> split) {
    Map<Integer, Object> constants = new HashMap<>();
    constants.put(MetadataColumns.FILE_PATH.fieldId(), split.file().location());
    constants.put(MetadataColumns.SPEC_ID.fieldId(), split.file().specId());
    constants.put(ScanMessages.SPLIT_START.fieldId(), split.start());
    constants.put(ScanMessages.SPLIT_LENGTH.fieldId(), split.length());
    if (partitionType != null) {
      constants.put(
          MetadataColumns.PARTITION_COLUMN_ID,
          partitionType.fields().isEmpty()
              ? null
              : PartitionUtil.coercePartition(partitionType, split.spec(), split.partition()));
    }
    if (split instanceof ChangelogScanTask change) {
      constants.put(MetadataColumns.CHANGE_TYPE.fieldId(), change.operation().name());
      constants.put(MetadataColumns.CHANGE_ORDINAL.fieldId(), change.changeOrdinal());
      constants.put(MetadataColumns.COMMIT_SNAPSHOT_ID.fieldId(), change.commitSnapshotId());
    }
    List<PartitionField> fields = split.spec().fields();
    for (int i = 0; i < fields.size(); i++) {
      if (fields.get(i).transform().isIdentity()) {
        constants.put(fields.get(i).sourceId(), split.partition().get(i, Object.class));
      }
    }
    return constants;
  }
}
