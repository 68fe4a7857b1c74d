package io.serac.iceberg.write;

import io.serac.iceberg.FieldMessages;
import io.serac.proto.DataWrite;
import io.serac.proto.DeleteWrite;
import io.serac.proto.FileLayout;
import io.serac.proto.KeyedWrite;
import io.serac.proto.PartitionSource;
import io.serac.proto.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Partitioning;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.deletes.DeleteGranularity;
import org.apache.iceberg.encryption.PlaintextEncryptionManager;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.DoubleType;
import org.apache.iceberg.types.Types.FloatType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/** Describes a write to the engine. */
public final class WriteMessages {
  private static final Pattern TRANSFORM =
      Pattern.compile("(identity|bucket|truncate|year|month|day|hour)(?:\\[(\\d+)])?");

  private final Table table;
  private final WriteOptions options;

  /**
   * The columns that name a row to delete.
   *
   * @param earlierInput the input on which the host serves {@link TableOutput#earlierDeletes}
   */
  public record DeleteColumns(
      int file, int position, int specId, int partition, int earlierInput) {}

  public WriteMessages(Table table, WriteOptions options) {
    this.table = table;
    this.options = options;
  }

  /** Says why the engine cannot write what Iceberg would, if it cannot. */
  public Optional<String> whyNot() {
    try {
      if (options.keys() == null) {
        message(List.of(), OptionalInt.empty(), Optional.of(new DeleteColumns(0, 0, 0, 0, 0)));
      } else {
        streamMessage(0);
      }
      return Optional.empty();
    } catch (Refusal refusal) {
      return Optional.of(refusal.getMessage());
    }
  }

  /**
   * The operator's message, given the places of its child's columns.
   *
   * @param dataColumns one for each column of the data's schema
   * @param deleteColumns needed if the options have deletes
   */
  public Write message(
      List<Integer> dataColumns,
      OptionalInt operationColumn,
      Optional<DeleteColumns> deleteColumns) {
    Write.Builder message = withData(dataColumns);
    operationColumn.ifPresent(message::setOperationColumn);
    if (options.deletes() != null) {
      message.setDeletes(deletes(options.deletes(), deleteColumns.orElseThrow()));
    }
    return message.build();
  }

  /**
   * The message of a paced write, whose child has the data's columns and then, with keys, the
   * operations.
   *
   * @param locationInput the input on which the host serves {@link TableOutput#nextDataFile}
   */
  public Write streamMessage(int locationInput) {
    List<Integer> columns = columnsOf(options.data().schema());
    Write.Builder message = withData(columns).setPaced(true);
    if (options.keys() != null) {
      message.setOperationColumn(columns.size());
      message.setKeyed(keyed(options.keys()).setLocationInput(locationInput));
    }
    return message.build();
  }

  private Write.Builder withData(List<Integer> columns) {
    Refusal.unless(
        table.encryption() instanceof PlaintextEncryptionManager, "the table is encrypted");
    Write.Builder message = Write.newBuilder();
    if (options.data() != null) {
      Schema schema = options.data().schema();
      requireParquet("data", options.data().format());
      requireTypes(schema.columns());
      FileLayout layout = FileLayouts.ofData(schema, new ParquetSettings(table, options, false));
      message.setData(files(schema, layout).addAllColumns(columns));
    }
    return message;
  }

  private KeyedWrite.Builder keyed(WriteOptions.Keys keys) {
    KeyedWrite.Builder message = KeyedWrite.newBuilder();
    Schema data = options.data().schema();
    for (int id : keys.fieldIds()) {
      NestedField key = data.asStruct().field(id);
      Refusal.unless(key != null, "the equality field " + id + " is not a column");
      // The engine's keys do not tell zeros apart by their sign, as Iceberg's do.
      boolean isReal = key.type() instanceof FloatType || key.type() instanceof DoubleType;
      Refusal.unless(
          key.type().isPrimitiveType() && !isReal,
          "the equality field " + key.name() + " has the type " + key.type());
      message.addKeys(data.columns().indexOf(key));
    }
    ParquetSettings settings = new ParquetSettings(table, options, true);
    if (options.deletes().format() != FileFormat.PUFFIN) {
      message.setPositionLayout(FileLayouts.ofPositionDeletes(settings));
    }
    FileLayout layout = FileLayouts.ofEqualityDeletes(keys.schema(), keys.fieldIds(), settings);
    return message.setEqualityDeletes(
        files(keys.schema(), layout).addAllColumns(columnsOf(keys.schema())));
  }

  /** Where a schema's columns lie among the data's. */
  private List<Integer> columnsOf(Schema schema) {
    return schema.columns().stream().map(options.data().schema().columns()::indexOf).toList();
  }

  /** Files of a schema, which are partitioned and rolled as the data's are. */
  private DataWrite.Builder files(Schema schema, FileLayout layout) {
    WriteOptions.Data data = options.data();
    DataWrite.Builder message =
        DataWrite.newBuilder()
            .setLayout(layout)
            .setTargetBytes(Math.max(data.targetBytes(), 0))
            .setFanOut(data.fanOut());
    PartitionSpec spec = data.spec();
    for (PartitionField field : spec.isPartitioned() ? spec.fields() : List.<PartitionField>of()) {
      Type source = schema.findType(field.sourceId());
      Refusal.unless(
          source != null && source.equals(spec.schema().findType(field.sourceId())),
          "the rows lack the source of the partition field " + field.name());
      if (!field.transform().isVoid()) {
        message.addPartition(source(field, schema));
      }
    }
    return message;
  }

  private static PartitionSource source(PartitionField field, Schema schema) {
    Matcher transform = TRANSFORM.matcher(field.transform().toString());
    Refusal.unless(transform.matches(), "the table is partitioned by " + field.transform());
    String name = transform.group(1).toUpperCase(Locale.ROOT);
    return PartitionSource.newBuilder()
        .setTransform(PartitionSource.Transform.valueOf(name))
        .setParameter(transform.group(2) == null ? 0 : Integer.parseInt(transform.group(2)))
        .addAllPath(path(schema, field.sourceId()))
        .build();
  }

  /** The positions that lead to a field. */
  private static List<Integer> path(Schema schema, int fieldId) {
    Map<Integer, Integer> parents = TypeUtil.indexParents(schema.asStruct());
    List<Integer> path = new ArrayList<>();
    for (Integer id = fieldId; id != null; id = parents.get(id)) {
      Type parent = parents.containsKey(id) ? schema.findType(parents.get(id)) : schema.asStruct();
      Refusal.unless(parent.isStructType(), "the table is partitioned by a part of a collection");
      path.add(0, parent.asStructType().fields().indexOf(schema.findField(id)));
    }
    return path;
  }

  private DeleteWrite.Builder deletes(WriteOptions.Deletes deletes, DeleteColumns columns) {
    StructType partition = Partitioning.partitionType(table);
    requireTypes(partition.fields());
    for (PartitionSpec spec : table.specs().values()) {
      for (PartitionField field : spec.fields()) {
        Refusal.unless(
            partition.field(field.fieldId()) != null,
            "the source of the partition field " + field.name() + " was dropped");
      }
    }
    DeleteWrite.Builder message =
        DeleteWrite.newBuilder()
            .setFileColumn(columns.file())
            .setPositionColumn(columns.position())
            .setSpecColumn(columns.specId())
            .setPartitionColumn(columns.partition())
            .setEarlierInput(columns.earlierInput());
    if (deletes.format() == FileFormat.PUFFIN) {
      return message;
    }
    requireParquet("delete", deletes.format());
    return message
        .setLayout(FileLayouts.ofPositionDeletes(new ParquetSettings(table, options, true)))
        .setTargetBytes(Math.max(deletes.targetBytes(), 0))
        .setByFile(deletes.granularity() == DeleteGranularity.FILE);
  }

  private static void requireParquet(String files, FileFormat format) {
    Refusal.unless(format == FileFormat.PARQUET, files + " files are to be written as " + format);
  }

  private void requireTypes(List<NestedField> columns) {
    Optional<String> reason = FieldMessages.whyNot(table, columns);
    Refusal.unless(reason.isEmpty(), reason.orElse(""));
  }
}
