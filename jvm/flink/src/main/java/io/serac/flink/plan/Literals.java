package io.serac.flink.plan;

import com.google.protobuf.ByteString;
import io.serac.flink.runtime.Unsupported;
import io.serac.proto.Expression;
import io.serac.proto.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.BooleanNode;
import org.apache.flink.table.types.logical.CharType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimestampKind;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

/** Reads the types and literals of a compiled plan's JSON. */
final class Literals {
  private Literals() {}

  static LogicalType typeOf(JsonNode expression) {
    return parseType(expression.get("type"));
  }

  /** A type is written as in SQL unless that cannot say it all. */
  static LogicalType parseType(JsonNode json) {
    if (json.isTextual()) {
      return LogicalTypeParser.parse(json.asText(), Literals.class.getClassLoader());
    }
    int precision = json.path("precision").asInt();
    TimestampKind kind = TimestampKind.valueOf(json.path("kind").asText("REGULAR"));
    return switch (json.get("type").asText()) {
      case "TIMESTAMP_WITHOUT_TIME_ZONE" -> new TimestampType(true, kind, precision);
      case "TIMESTAMP_WITH_LOCAL_TIME_ZONE" -> new LocalZonedTimestampType(true, kind, precision);
      case "CHAR" -> CharType.ofEmptyLiteral();
      case "VARCHAR" -> VarCharType.ofEmptyLiteral();
      case "ROW" -> {
        List<LogicalType> fields = new ArrayList<>();
        json.get("fields").forEach(field -> fields.add(parseType(field.get("fieldType"))));
        yield RowType.of(fields.toArray(LogicalType[]::new));
      }
      default -> throw new Unsupported("it has the type " + json.get("type").asText());
    };
  }

  static Term of(JsonNode value, LogicalType type) {
    if (value == null || value.isNull()) {
      return ofNull(type);
    }
    String text = value.asText();
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> ofBytes(type, new byte[] {(byte) (value.asBoolean() ? 1 : 0)});
      case TINYINT, SMALLINT, INTEGER, BIGINT, INTERVAL_DAY_TIME, INTERVAL_YEAR_MONTH ->
          ofInteger(type, new BigDecimal(text).longValue());
      case FLOAT ->
          ofBytes(type, buffer(Float.BYTES).putFloat(new BigDecimal(text).floatValue()).array());
      case DOUBLE -> ofDouble(new BigDecimal(text).doubleValue());
      case DECIMAL -> ofDecimal((DecimalType) type, new BigDecimal(text));
      case CHAR, VARCHAR -> ofText(text).as(type);
      case DATE -> ofInteger(type, LocalDate.parse(text).toEpochDay());
      case TIMESTAMP_WITHOUT_TIME_ZONE ->
          ofTimestamp(type, LocalDateTime.parse(text.replace(' ', 'T')));
      default -> throw new Unsupported("it has a literal of the type " + type.asSummaryString());
    };
  }

  private static ByteBuffer buffer(int size) {
    return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
  }

  static Term ofNull(LogicalType type) {
    return Term.leaf(type, Expression.newBuilder());
  }

  static Term ofBytes(LogicalType type, byte[] bytes) {
    return Term.leaf(type, Expression.newBuilder().setLiteral(ByteString.copyFrom(bytes)));
  }

  /** An argument that a function of the engine reads once, such as a zone. */
  static Term ofBinary(byte[] bytes) {
    return ofBytes(RowType.of(), bytes);
  }

  static Term ofText(String text) {
    return ofBytes(Term.STRING, text.getBytes(StandardCharsets.UTF_8));
  }

  static Term ofBoolean(boolean value) {
    return of(BooleanNode.valueOf(value), Term.BOOLEAN);
  }

  static Term ofLong(long value) {
    return ofInteger(Term.LONG, value);
  }

  static Term ofInteger(LogicalType type, long value) {
    int size = Term.engineType(type).getKind() == Type.Kind.LONG ? Long.BYTES : Integer.BYTES;
    return ofBytes(type, Arrays.copyOf(buffer(Long.BYTES).putLong(value).array(), size));
  }

  static Term ofDouble(double value) {
    return ofBytes(Term.DOUBLE, buffer(Double.BYTES).putDouble(value).array());
  }

  private static Term ofDecimal(DecimalType type, BigDecimal value) {
    BigDecimal rounded = value.setScale(type.getScale(), RoundingMode.HALF_UP);
    if (rounded.precision() > type.getPrecision()) {
      throw new Unsupported("a literal has more digits than its type");
    }
    BigInteger digits = rounded.unscaledValue();
    return ofBytes(
        type,
        buffer(2 * Long.BYTES)
            .putLong(digits.longValue())
            .putLong(digits.shiftRight(Long.SIZE).longValue())
            .array());
  }

  private static Term ofTimestamp(LogicalType type, LocalDateTime time) {
    if (time.getNano() % 1000 != 0) {
      throw new Unsupported("a literal has nanoseconds");
    }
    return ofInteger(type, time.toEpochSecond(ZoneOffset.UTC) * 1_000_000 + time.getNano() / 1000);
  }
}
