package io.serac.iceberg;

import java.math.BigDecimal;
import java.util.Collection;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.NestedField;

/** For a query whose table has had types promoted since it was planned. */
public final class Promotions {
  private Promotions() {}

  /** Whether one of the schemas has a wider type for this field, or for one within it. */
  public static boolean hasWiderType(Collection<Schema> schemas, NestedField field) {
    Type planned = field.type();
    if (planned.isNestedType()) {
      return planned.asNestedType().fields().stream().anyMatch(part -> hasWiderType(schemas, part));
    }
    return schemas.stream()
        .map(schema -> schema.findType(field.fieldId()))
        .filter(type -> type != null && type.isPrimitiveType() && !type.equals(planned))
        .anyMatch(type -> TypeUtil.isPromotionAllowed(planned, type.asPrimitiveType()));
  }

  /** Whether a type holds a number exactly, which may be of one that it was promoted to. */
  static boolean fits(Type type, Number value) {
    return switch (type.typeId()) {
      case INTEGER, DATE -> value.intValue() == value.longValue();
      case FLOAT -> Double.compare(value.floatValue(), value.doubleValue()) == 0;
      case DECIMAL -> ((BigDecimal) value).precision() <= ((DecimalType) type).precision();
      default -> true;
    };
  }
}
