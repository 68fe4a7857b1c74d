package io.serac.flink.read;

import io.serac.flink.runtime.Internals;
import io.serac.flink.runtime.Unsupported;
import io.serac.iceberg.FieldMessages;
import java.io.Serializable;
import java.util.List;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.UnknownType;

/**
 * What Iceberg's reader was asked for.
 *
 * @param nameMapping in JSON; may be null
 * @param limit on the rows of one reader, if it is positive
 */
record ReadSpec(
    Schema tableSchema,
    Schema schema,
    String nameMapping,
    boolean caseSensitive,
    FileIO io,
    EncryptionManager encryption,
    List<Expression> filters,
    long limit)
    implements Serializable {

  ReadSpec withSchema(Schema other) {
    return new ReadSpec(
        tableSchema, other, nameMapping, caseSensitive, io, encryption, filters, limit);
  }

  /** Takes them from a stock reader function, or throws {@link Unsupported}. */
  static ReadSpec of(Object stock) {
    Schema schema = Internals.get(stock, "readSchema");
    Unsupported.throwIfAny(FieldMessages.whyNot(schema.columns()));
    for (NestedField field : TypeUtil.indexById(schema.asStruct()).values()) {
      if (field.type().isVariantType() || field.type() instanceof UnknownType) {
        throw new Unsupported("column " + field.name() + " has the type " + field.type());
      }
      if (MetadataColumns.metadataFieldIds().contains(field.fieldId())) {
        throw new Unsupported("it reads the metadata column " + field.name());
      }
    }
    List<Expression> filters = Internals.get(stock, "filters");
    return new ReadSpec(
        Internals.get(stock, "tableSchema"),
        schema,
        Internals.get(stock, "nameMapping"),
        Internals.get(stock, "caseSensitive"),
        Internals.get(stock, "io"),
        Internals.get(stock, "encryption"),
        filters == null ? List.of() : filters,
        Internals.get(stock, "limit"));
  }
}
