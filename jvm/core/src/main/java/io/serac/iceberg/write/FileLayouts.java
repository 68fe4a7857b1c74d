package io.serac.iceberg.write;

import io.serac.iceberg.TypeMessages;
import io.serac.proto.FileLayout;
import io.serac.proto.LayoutColumn;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.FixedType;
import org.apache.iceberg.types.Types.NestedField;

/** Lays a schema out in Parquet as Iceberg does, or throws a {@link Refusal}. */
final class FileLayouts {
  private final Schema schema;
  private final ParquetSettings settings;

  private FileLayouts(Schema schema, ParquetSettings settings) {
    this.schema = schema;
    this.settings = settings;
  }

  static FileLayout ofData(Schema schema, ParquetSettings settings) {
    return new FileLayouts(schema, settings).layout().build();
  }

  static FileLayout ofPositionDeletes(ParquetSettings settings) {
    return new FileLayouts(DeleteSchemaUtil.pathPosSchema(), settings)
        .layout()
        .addProperties(property("delete-type", "position"))
        .build();
  }

  static FileLayout ofEqualityDeletes(Schema schema, List<Integer> ids, ParquetSettings settings) {
    String listed = ids.stream().map(String::valueOf).collect(Collectors.joining(", "));
    return new FileLayouts(schema, settings)
        .layout()
        .addProperties(property("delete-type", "equality"))
        .addProperties(property("delete-field-ids", listed))
        .build();
  }

  private FileLayout.Builder layout() {
    Refusal.unless(isStorable(schema.asStruct()), "the table has no column that a file can hold");
    FileLayout.Builder layout = settings.layout();
    schema.columns().forEach(field -> layout.addColumns(column(field)));
    return layout.addProperties(property("iceberg.schema", SchemaParser.toJson(schema)));
  }

  private static FileLayout.Property property(String key, String value) {
    return FileLayout.Property.newBuilder().setKey(key).setValue(value).build();
  }

  private LayoutColumn column(NestedField field) {
    Type type = field.type();
    String name = schema.findColumnName(field.fieldId());
    Refusal.unless(!field.name().isEmpty(), "a column has an empty name");
    LayoutColumn.Builder column =
        LayoutColumn.newBuilder()
            .setFieldId(field.fieldId())
            .setName(AvroSchemaUtil.makeCompatibleName(field.name()))
            .setRequired(field.isRequired())
            .setType(TypeMessages.withoutChildren(type))
            .setUuid(type.typeId() == Type.TypeID.UUID);
    if (type instanceof FixedType fixed) {
      column.setFixedBytes(fixed.length());
    }
    if (type.isNestedType()) {
      Refusal.unless(isStorable(type.asNestedType()), "column " + name + " has the type " + type);
      type.asNestedType().fields().forEach(child -> column.addChildren(column(child)));
    } else if (type.typeId() == Type.TypeID.VARIANT) {
      Refusal.unless(!settings.shredsVariants(), "column " + name + " is to be shredded");
      column.setNoDictionary(!settings.usesDictionaries());
    } else {
      settings.configure(column, name);
    }
    return column.build();
  }

  /** Files leave out fields of unknown type, and Parquet has no empty groups. */
  private static boolean isStorable(Type.NestedType type) {
    long known =
        type.fields().stream()
            .filter(field -> field.type().typeId() != Type.TypeID.UNKNOWN)
            .count();
    return type.isStructType() ? known > 0 : known == type.fields().size();
  }
}
