package io.serac.iceberg.write;

import com.google.protobuf.ByteString;
import io.serac.iceberg.IcebergVersions;
import io.serac.proto.OutputEnd;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.MetricsModes;
import org.apache.iceberg.MetricsModes.MetricsMode;
import org.apache.iceberg.MetricsUtil;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.BinaryUtil;
import org.apache.iceberg.util.UnicodeUtil;

/** Turns the engine's account of a file into the metrics that Iceberg's own writer would give. */
final class FileMetrics {
  private final Map<Integer, Long> sizes = new HashMap<>();
  private final Map<Integer, Long> values = new HashMap<>();
  private final Map<Integer, Long> nulls = new HashMap<>();
  private final Map<Integer, Long> nans = new HashMap<>();
  private final Map<Integer, ByteBuffer> lowerBounds = new HashMap<>();
  private final Map<Integer, ByteBuffer> upperBounds = new HashMap<>();
  private final Map<Integer, Type> boundTypes = new HashMap<>();

  private FileMetrics() {}

  static Metrics of(OutputEnd end, Schema schema, MetricsConfig config, ParquetSettings settings) {
    return of(end, schema, id -> MetricsUtil.metricsMode(schema, config, id), settings);
  }

  private static Metrics of(
      OutputEnd end, Schema schema, IntFunction<MetricsMode> modes, ParquetSettings settings) {
    FileMetrics file = new FileMetrics();
    for (OutputEnd.Leaf leaf : end.getLeavesList()) {
      int id = leaf.getFieldId();
      MetricsMode mode = modes.apply(id);
      if (mode != MetricsModes.None.get()) {
        file.add(
            leaf, schema.findType(id), mode, settings.hasStatistics(schema.findColumnName(id)));
      }
    }
    Metrics metrics =
        new Metrics(
            end.getRowCount(),
            file.sizes,
            file.values,
            file.nulls,
            file.nans,
            file.lowerBounds,
            file.upperBounds);
    return IcebergVersions.withBoundTypes(metrics, file.boundTypes);
  }

  /** Bounds are kept only where they name the one data file that has deletes. */
  static Metrics ofPositionDeletes(OutputEnd end, ParquetSettings settings) {
    Metrics all =
        of(end, DeleteSchemaUtil.pathPosSchema(), id -> MetricsModes.Full.get(), settings);
    Set<Integer> ids =
        Set.of(
            MetadataColumns.DELETE_FILE_PATH.fieldId(), MetadataColumns.DELETE_FILE_POS.fieldId());
    OutputEnd.Leaf paths = end.getLeaves(0);
    return paths.getLowest().equals(paths.getHighest())
        ? MetricsUtil.copyWithoutFieldCounts(all, ids)
        : MetricsUtil.copyWithoutFieldCountsAndBounds(all, ids);
  }

  private void add(OutputEnd.Leaf leaf, Type type, MetricsMode mode, boolean hasStatistics) {
    int id = leaf.getFieldId();
    boolean isVariant = type.typeId() == Type.TypeID.VARIANT;
    if (!isVariant) {
      sizes.put(id, leaf.getBytes());
    }
    // Iceberg measures floats and doubles itself, and takes the rest from Parquet's statistics.
    boolean isReal = type.typeId() == Type.TypeID.FLOAT || type.typeId() == Type.TypeID.DOUBLE;
    if (!leaf.hasValueCount() || !(hasStatistics || isReal || isVariant)) {
      return;
    }
    values.put(id, leaf.getValueCount());
    nulls.put(id, leaf.getNullCount());
    if (isReal) {
      nans.put(id, leaf.getNanCount());
    }
    // Iceberg prunes by Java's signed order of UUIDs, and queries compare them as text or bytes.
    // Whatever a file holds, some range would then skip it wrongly.
    boolean isOrdered = type.typeId() != Type.TypeID.UUID;
    if (leaf.hasLowest() && isOrdered && mode != MetricsModes.Counts.get()) {
      int length = mode instanceof MetricsModes.Truncate cut ? cut.length() : Integer.MAX_VALUE;
      addBounds(leaf, type, length);
    }
  }

  private static Object valueOf(Literal<?> bound) {
    return bound == null ? null : bound.value();
  }

  private static int compareText(Object text, ByteString bytes) {
    return ByteString.unsignedLexicographicalComparator()
        .compare(ByteString.copyFromUtf8(text.toString()), bytes);
  }

  private void addBounds(OutputEnd.Leaf leaf, Type type, int length) {
    Object lower = EngineValues.bound(type, leaf.getLowest());
    Object upper = EngineValues.bound(type, leaf.getHighest());
    if (type.typeId() == Type.TypeID.STRING) {
      lower = valueOf(UnicodeUtil.truncateStringMin(Literal.of((String) lower), length));
      upper = valueOf(UnicodeUtil.truncateStringMax(Literal.of((String) upper), length));
      // Decoding replaces malformed bytes, which can move a bound past the value.
      lower = compareText(lower, leaf.getLowest()) <= 0 ? lower : "";
      upper = upper != null && compareText(upper, leaf.getHighest()) >= 0 ? upper : null;
    } else if (type.typeId() == Type.TypeID.BINARY) {
      lower = valueOf(BinaryUtil.truncateBinaryMin(Literal.of((ByteBuffer) lower), length));
      upper = valueOf(BinaryUtil.truncateBinaryMax(Literal.of((ByteBuffer) upper), length));
    }
    boundTypes.put(leaf.getFieldId(), type);
    lowerBounds.put(leaf.getFieldId(), Conversions.toByteBuffer(type, lower));
    if (upper != null) {
      upperBounds.put(leaf.getFieldId(), Conversions.toByteBuffer(type, upper));
    }
  }
}
