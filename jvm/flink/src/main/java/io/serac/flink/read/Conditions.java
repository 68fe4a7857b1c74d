package io.serac.flink.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.serac.flink.runtime.Unsupported;
import io.serac.iceberg.TypeMessages;
import io.serac.iceberg.Values;
import io.serac.proto.Call;
import io.serac.proto.Expression;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.And;
import org.apache.iceberg.expressions.Binder;
import org.apache.iceberg.expressions.BoundPredicate;
import org.apache.iceberg.expressions.BoundReference;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Or;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.BooleanType;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.DoubleType;
import org.apache.iceberg.types.Types.FloatType;
import org.apache.iceberg.types.Types.NestedField;

/**
 * A scan's filters, for the engine. They keep exactly the rows that Iceberg's Evaluator keeps,
 * since a checkpoint counts those. It has no third truth value, and puts null below all else.
 */
final class Conditions {
  private final Schema schema;
  private final List<Expression> messages = new ArrayList<>();
  private final List<String> reasons = new ArrayList<>();
  private boolean dependsOnRowGroups;

  Conditions(ReadSpec spec) {
    schema = spec.schema();
    for (var filter : spec.filters()) {
      try {
        var positive = Expressions.rewriteNot(filter);
        messages.add(message(Binder.bind(schema.asStruct(), positive, spec.caseSensitive())));
      } catch (Unsupported e) {
        reasons.add(e.getMessage());
        dependsOnRowGroups = true;
      }
    }
  }

  List<Expression> messages() {
    return messages;
  }

  /** Why some filters are not among the messages, so that Iceberg must test each row too. */
  List<String> reasons() {
    return reasons;
  }

  /**
   * Whether stock may skip a row group that has rows which its Evaluator would keep: statistics
   * know nothing of NaN, of defaults, or of nulls that are less than a value.
   */
  boolean dependsOnRowGroups() {
    return dependsOnRowGroups;
  }

  private Expression message(org.apache.iceberg.expressions.Expression filter) {
    if (filter instanceof And and) {
      return call("and", message(and.left()), message(and.right()));
    }
    if (filter instanceof Or or) {
      return call("or", message(or.left()), message(or.right()));
    }
    if (filter instanceof BoundPredicate<?> predicate) {
      return predicate(predicate);
    }
    return literal(BooleanType.get(), filter.op() == Operation.TRUE);
  }

  private Expression predicate(BoundPredicate<?> predicate) {
    NestedField field = schema.asStruct().field(predicate.ref().fieldId());
    if (field == null
        || !(predicate.term() instanceof BoundReference)
        || field.type().isNestedType()
        || field.type().typeId() == Type.TypeID.UUID) {
      throw new Unsupported("it tests a transform, a nested field or a UUID");
    }
    Operation operation = predicate.op();
    boolean isBelow = operation == Operation.LT || operation == Operation.LT_EQ;
    boolean isReal = field.type() instanceof FloatType || field.type() instanceof DoubleType;
    dependsOnRowGroups |=
        (isBelow && field.isOptional()) || isReal || field.initialDefault() != null;
    Expression column = typed(field.type()).setColumn(schema.columns().indexOf(field)).build();
    List<Expression> operands = new ArrayList<>(List.of(column));
    values(predicate).forEach(value -> operands.add(operand(field.type(), operation, value)));
    return switch (operation) {
      case NOT_EQ, NOT_IN, NOT_STARTS_WITH, NOT_NAN ->
          orNull(field, column, call("not", test(operation.negate(), operands)));
      case LT, LT_EQ -> orNull(field, column, test(operation, operands));
      default -> test(operation, operands);
    };
  }

  private static Collection<?> values(BoundPredicate<?> predicate) {
    if (predicate.isLiteralPredicate()) {
      return List.of(predicate.asLiteralPredicate().literal().value());
    }
    return predicate.isSetPredicate() ? predicate.asSetPredicate().literalSet() : List.of();
  }

  private static Expression test(Operation operation, List<Expression> operands) {
    String function =
        switch (operation) {
          case EQ -> "equal";
          case LT -> "less";
          case LT_EQ -> "less_equal";
          case GT -> "greater";
          case GT_EQ -> "greater_equal";
          case NOT_NULL -> "is_not_null";
          case IS_NULL, IS_NAN, IN, STARTS_WITH -> operation.name().toLowerCase(Locale.ROOT);
          default -> throw new Unsupported("it tests " + operation);
        };
    return operation == Operation.IS_NAN
        ? call(function, call(DoubleType.get(), "cast", operands))
        : call(BooleanType.get(), function, operands);
  }

  private static Expression orNull(NestedField field, Expression column, Expression test) {
    return field.isOptional() ? call("or", call("is_null", column), test) : test;
  }

  /** Iceberg puts -0.0 below 0.0, and its sets tell decimals apart by their scale. */
  private static Expression operand(Type type, Operation operation, Object value) {
    boolean isExact = true;
    if (value instanceof BigDecimal number && type instanceof DecimalType decimal) {
      isExact = number.scale() == decimal.scale() && number.precision() <= decimal.precision();
    } else if (value instanceof Number number
        && (value instanceof Float || value instanceof Double)) {
      boolean zerosAreAlike = operation == Operation.GT || operation == Operation.LT_EQ;
      double real = number.doubleValue();
      isExact = real != 0 || (zerosAreAlike && Double.compare(real, 0) == 0);
    } else if (value instanceof CharSequence text) {
      isExact = UTF_8.newEncoder().canEncode(text);
    }
    if (!isExact) {
      throw new Unsupported("it compares a " + type + " with " + value);
    }
    return literal(type, value);
  }

  private static Expression literal(Type type, Object value) {
    return typed(type).setLiteral(Values.encode(type, value)).build();
  }

  private static Expression call(String function, Expression... arguments) {
    return call(BooleanType.get(), function, List.of(arguments));
  }

  private static Expression call(Type type, String function, List<Expression> arguments) {
    Call.Builder call = Call.newBuilder().setFunction(function).addAllArguments(arguments);
    return typed(type).setCall(call).build();
  }

  private static Expression.Builder typed(Type type) {
    return Expression.newBuilder().setType(TypeMessages.of(type));
  }
}
