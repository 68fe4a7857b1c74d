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
  private final NameMapping mapping;

  public FieldMessages(Table table) {
    String json = table.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
    mapping = json == null ? null : NameMappingParser.fromJson(json);
  }

  /** Says why the engine cannot decode these columns of a table, if it cannot. */
  public static Optional<String> whyNot(Table table, List<NestedField> columns) {
    for (NestedField column : columns) {
      if (!Values.isSupported(column.type())) {
        String kind = column.type().isNestedType() ? "nested type " : "type ";
        return Optional.of("column " + column.name() + " has the " + kind + column.type());
      }
    }
    return Optional.ofNullable(table.properties().get(TableProperties.PARQUET_COMPRESSION))
        .filter(codec -> codec.equalsIgnoreCase("brotli") || codec.equalsIgnoreCase("lzo"))
        .map(codec -> "the table is compressed with " + codec);
  }

  public boolean hasNameMapping() {
    return mapping != null;
  }

  /** Describes a field that the host reads as the given type. */
  public Field field(NestedField field, io.serac.proto.Type type) {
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
    return message.build();
  }
}
