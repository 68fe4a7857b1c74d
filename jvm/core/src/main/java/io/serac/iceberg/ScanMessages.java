package io.serac.iceberg;

import io.serac.proto.FileTask;
import io.serac.proto.Scan;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.ScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.hadoop.HadoopInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Type;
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
        return Optional.of("it reads " + file.file().format() + " files");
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
      if (!Values.isSupported(column.type())) {
        String kind = column.type().isNestedType() ? "nested type " : "type ";
        return Optional.of("column " + column.name() + " has the " + kind + column.type());
      }
    }
    return Optional.empty();
  }

  /** Says why the engine cannot read a table's files, going by how it writes them. */
  public static Optional<String> whyNot(Table table) {
    return Optional.ofNullable(table.properties().get(TableProperties.PARQUET_COMPRESSION))
        .filter(codec -> codec.equalsIgnoreCase("brotli") || codec.equalsIgnoreCase("lzo"))
        .map(codec -> "the table is compressed with " + codec);
  }

  /** Starts a Scan with its columns, which the host reads as the given types. */
  public static Scan.Builder scan(
      Table table, List<NestedField> columns, List<io.serac.proto.Type> types) {
    String json = table.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
    NameMapping mapping = json == null ? null : NameMappingParser.fromJson(json);
    Scan.Builder scan = Scan.newBuilder().setHasNameMapping(mapping != null);
    for (int i = 0; i < columns.size(); i++) {
      NestedField field = columns.get(i);
      Scan.Column.Builder column =
          Scan.Column.newBuilder()
              .setFieldId(field.fieldId())
              .setType(types.get(i))
              .setName(field.name())
              .setUuid(field.type().typeId() == Type.TypeID.UUID)
              .setRequired(field.isRequired());
      MappedField mapped = mapping == null ? null : mapping.find(field.fieldId());
      if (mapped != null) {
        column.addAllMappedNames(mapped.names());
      }
      if (field.initialDefault() != null) {
        column.setInitialDefault(Values.encode(field.type(), field.initialDefault()));
      }
      scan.addColumns(column);
    }
    return scan;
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
