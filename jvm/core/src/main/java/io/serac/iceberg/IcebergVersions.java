package io.serac.iceberg;

import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.types.Type;

/** The public parts of Iceberg 1.12 that Serac uses, and that 1.8 lacks. */
public final class IcebergVersions {
  private static final int PARAMETERS_WITH_TYPES = 8;
  private static final boolean HAS_LINEAGE =
      Arrays.stream(DataFile.class.getMethods()).anyMatch(m -> m.getName().equals("firstRowId"));
  private static final boolean HAS_BOUND_TYPES =
      Arrays.stream(Metrics.class.getConstructors())
          .anyMatch(constructor -> constructor.getParameterCount() == PARAMETERS_WITH_TYPES);

  private IcebergVersions() {}

  public static Optional<Long> firstRowId(DataFile file) {
    return HAS_LINEAGE ? Optional.ofNullable(file.firstRowId()) : Optional.empty();
  }

  public static Metrics withBoundTypes(Metrics metrics, Map<Integer, Type> types) {
    return HAS_BOUND_TYPES
        ? new Metrics(
            metrics.recordCount(),
            metrics.columnSizes(),
            metrics.valueCounts(),
            metrics.nullValueCounts(),
            metrics.nanValueCounts(),
            metrics.lowerBounds(),
            metrics.upperBounds(),
            types)
        : metrics;
  }
}
