package io.serac.flink.read;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.parquet.ParquetValueReaders;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnDescriptor;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.NestedField;

/**
 * The decimal fields that the table has widened, or dropped, since the job was planned. As from
 * stock's reader, their values come whole and say what precision they were stored with. So a cast
 * gets them right, and a sink with a narrower column refuses them.
 */
final class WiderDecimals {
  private static final int MAX_PRECISION = 38;

  private final Map<Integer, Type> decodedTypes = new HashMap<>();
  private final Map<Integer, Integer> precisions = new HashMap<>();

  /** Reads the file's footer, but only if there are such fields. */
  WiderDecimals(ReadSpec spec, FileScanTask task) {
    for (NestedField field : TypeUtil.indexById(spec.schema().asStruct()).values()) {
      if (field.type() instanceof DecimalType planned) {
        DecimalType current = (DecimalType) task.schema().findType(field.fieldId());
        if (current == null || current.precision() > planned.precision()) {
          decodedTypes.put(field.fieldId(), DecimalType.of(MAX_PRECISION, planned.scale()));
        }
      }
    }
    if (isEmpty()) {
      return;
    }
    readFooter(spec, task);
    for (int id : task.spec().identitySourceIds()) {
      if (task.schema().findType(id) instanceof DecimalType constant) {
        precisions.put(id, constant.precision());
      }
    }
  }

  private void readFooter(ReadSpec spec, FileScanTask task) {
    Parquet.ReadBuilder reader =
        Parquet.read(spec.io().newInputFile(task.file()))
            .project(spec.schema())
            .createReaderFunc(
                (MessageType stored) -> {
                  stored.getColumns().forEach(this::notePrecision);
                  return ParquetValueReaders.nulls();
                });
    if (spec.nameMapping() != null) {
      reader.withNameMapping(NameMappingParser.fromJson(spec.nameMapping()));
    }
    try (CloseableIterable<?> rows = reader.build()) {
      rows.iterator().close();
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read " + task.file().location(), e);
    }
  }

  private void notePrecision(ColumnDescriptor column) {
    PrimitiveType type = column.getPrimitiveType();
    if (type.getId() != null
        && type.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation decimal) {
      precisions.put(type.getId().intValue(), decimal.getPrecision());
    }
  }

  boolean isEmpty() {
    return decodedTypes.isEmpty();
  }

  /** A schema for the engine, in which these fields hold any value. */
  Schema widen(Schema planned) {
    return TypeUtil.replaceFieldTypes(planned, decodedTypes);
  }

  /** The precision that the values of a decimal field of the job have in this file. */
  int precision(NestedField field) {
    int planned = ((DecimalType) field.type()).precision();
    return Math.max(planned, precisions.getOrDefault(field.fieldId(), planned));
  }
}
