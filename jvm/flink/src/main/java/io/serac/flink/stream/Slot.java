package io.serac.flink.stream;

import io.serac.flink.runtime.Unsupported;
import java.util.List;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** How a field lies in a binary row. Numbered as Slot in binary_row.h. */
public enum Slot {
  BOOLEAN,
  BYTE,
  SHORT,
  INT,
  LONG,
  FLOAT,
  DOUBLE,
  DECIMAL,
  MILLIS,
  WIDE_DECIMAL,
  NANOS,
  TEXT,
  NESTED;

  public static Slot of(LogicalType type) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> BOOLEAN;
      case TINYINT -> BYTE;
      case SMALLINT -> SHORT;
      case INTEGER, DATE, TIME_WITHOUT_TIME_ZONE, INTERVAL_YEAR_MONTH -> INT;
      case BIGINT, INTERVAL_DAY_TIME -> LONG;
      case FLOAT -> FLOAT;
      case DOUBLE -> DOUBLE;
      case DECIMAL ->
          DecimalData.isCompact(LogicalTypeChecks.getPrecision(type)) ? DECIMAL : WIDE_DECIMAL;
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          TimestampData.isCompact(LogicalTypeChecks.getPrecision(type)) ? MILLIS : NANOS;
      case CHAR, VARCHAR, BINARY, VARBINARY -> TEXT;
      case ARRAY, MAP, MULTISET, ROW, STRUCTURED_TYPE, RAW, VARIANT -> NESTED;
      default -> throw new Unsupported("it has the type " + type.asSummaryString());
    };
  }

  /** A byte for each field of a row's type. */
  public static byte[] shapeOf(LogicalType row) {
    List<LogicalType> fields = row.getChildren();
    byte[] shape = new byte[fields.size()];
    for (int i = 0; i < shape.length; i++) {
      shape[i] = (byte) of(fields.get(i)).ordinal();
    }
    return shape;
  }
}
