package io.serac.iceberg;

import io.serac.proto.Field;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;

/** Describes a table's fields to the engine. */
public final class FieldMessages {
  private static final int MAX_DEPTH = 32;

  private final NameMapping mapping;

  public FieldMessages(Table table) {
    this(table.properties().get(TableProperties.DEFAULT_NAME_MAPPING));
  }

  /** Takes a name mapping in JSON, or null. */
  public FieldMessages(String nameMapping) {
    mapping = nameMapping == null ? null : NameMappingParser.fromJson(nameMapping);
  }

  /** Says why the engine cannot decode these columns of a table, if it cannot. */
  public static Optional<String> whyNot(Table table, List<NestedField> columns) {
    Optional<String> codec =
        Optional.ofNullable(table.properties().get(TableProperties.PARQUET_COMPRESSION))
            .filter(name -> name.equalsIgnoreCase("lzo"));
    return whyNot(columns).or(() -> codec.map(name -> "the table is compressed with " + name));
  }

  /** Says which of the columns has a type that the engine lacks, if any has. */
  public static Optional<String> whyNot(List<NestedField> columns) {
    for (NestedField column : columns) {
      Optional<String> reason = whyNot(column.type(), 0);
      if (reason.isPresent()) {
        return Optional.of("column " + column.name() + " " + reason.get());
      }
    }
    return Optional.empty();
  }

  private static Optional<String> whyNot(Type type, int depth) {
    if (!type.isNestedType()) {
      return Values.isSupported(type) ? Optional.empty() : Optional.of("has the type " + type);
    }
    if (depth == MAX_DEPTH) {
      return Optional.of("nests more than " + MAX_DEPTH + " deep");
    }
    return type.asNestedType().fields().stream()
        .flatMap(child -> whyNot(child.type(), depth + 1).stream())
        .findFirst();
  }

  /** The field that a path of positions leads to, through structs. */
  public static NestedField descend(NestedField field, List<Integer> path) {
    NestedField found = field;
    for (int position : path) {
      found = found.type().asStructType().fields().get(position);
    }
    return found;
  }

  public boolean hasNameMapping() {
    return mapping != null;
  }

  /** Describes a field that the host reads as the given type, whose children are in its order. */
  public Field field(NestedField field, io.serac.proto.Type type) {
    Field.Builder message = withoutChildren(field, type);
    for (int i = 0; i < type.getChildrenCount(); i++) {
      message.addChildren(field(field.type().asNestedType().fields().get(i), type.getChildren(i)));
    }
    return message.build();
  }

  /**
   * Describes a column that holds what {@link #descend} finds, and is null wherever a struct on the
   * way is. The type is that of the path's end.
   */
  public Field field(NestedField field, List<Integer> path, io.serac.proto.Type type) {
    if (path.isEmpty()) {
      return field(field, type);
    }
    Field child = field(descend(field, path.subList(0, 1)), path.subList(1, path.size()), type);
    return withoutChildren(field, type).setUnwrap(true).addChildren(child).build();
  }

  private Field.Builder withoutChildren(NestedField field, io.serac.proto.Type type) {
    Field.Builder message =
        Field.newBuilder()
            .setFieldId(field.fieldId())
            .setType(type)
            .setName(field.name())
            .setUuid(field.type().typeId() == Type.TypeID.UUID)
            .setRequired(field.isRequired());
    MappedField mapped = mapping == null ? null : mapping.find(field.fieldId());
    if (mapped != null) {
      message.addAllMappedNames(mapped.names());
    }
    if (field.initialDefault() != null) {
      message.setInitialDefault(Values.encode(field.type(), field.initialDefault()));
    }
    return message;
  }
}
