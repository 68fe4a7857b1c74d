package io.serac.flink.plan;

import com.google.protobuf.ByteString;
import io.serac.flink.stream.Slot;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * Arithmetic and casts by Flink's rules, which for all but decimals are Java's. Null means none.
 */
final class Numbers {
  private static final Map<String, String> OPERATORS =
      Map.of("+", "add", "-", "subtract", "*", "multiply", "/", "divide");

  /** That any double holds. */
  private static final int EXACT_DIGITS = 15;

  private Numbers() {}

  static Term apply(String name, LogicalType type, List<Term> arguments) {
    Term first = arguments.get(0);
    if (arguments.size() == 1) {
      return switch (name) {
        case "+" -> first;
        case "-" -> Term.call("negate", first.type(), first);
        case "ABS" -> Term.call("abs", first.type(), first);
        default -> null;
      };
    }
    Term second = arguments.get(1);
    boolean isRemainder = name.equals("MOD") || name.equals("%");
    if (type.is(LogicalTypeFamily.INTEGER_NUMERIC) && (isRemainder || name.equals("/"))) {
      return divideIntegers(isRemainder ? "remainder" : "quotient", type, first, second);
    }
    String function = OPERATORS.get(name);
    if (function == null || !type.is(LogicalTypeFamily.NUMERIC)) {
      return null;
    }
    if (type instanceof DecimalType decimal) {
      return onDecimals(function, decimal, first, second);
    }
    Term left = cast(first, type);
    Term right = cast(second, type);
    if (!function.equals("divide")) {
      return Term.call(function, type, left, right);
    }
    return cast(
        Term.partial(function, Term.DOUBLE, cast(left, Term.DOUBLE), cast(right, Term.DOUBLE)),
        type);
  }

  private static Term divideIntegers(String function, LogicalType type, Term left, Term right) {
    if (!left.is(LogicalTypeFamily.INTEGER_NUMERIC)
        || !right.is(LogicalTypeFamily.INTEGER_NUMERIC)
        || Slot.of(right.type()).compareTo(Slot.of(type)) > 0) {
      return null;
    }
    Term result = Term.partial(function, Term.LONG, cast(left, Term.LONG), cast(right, Term.LONG));
    return cast(isNonZeroLiteral(right) ? result : result.mayThrow(), type);
  }

  private static boolean isNonZeroLiteral(Term term) {
    ByteString bytes = term.expression().getLiteral();
    return IntStream.range(0, bytes.size()).anyMatch(i -> bytes.byteAt(i) != 0);
  }

  private static Term onDecimals(String function, DecimalType type, Term first, Term second) {
    Term left = asOperand(first, type);
    Term right = asOperand(second, type);
    if (left == null || right == null) {
      return null;
    }
    Term result = Term.partial(function, type, left, right);
    return function.equals("divide")
        ? result.requiring(Term.call("flink_rounds_once", Term.BOOLEAN, result, right))
        : result;
  }

  /** Flink casts an integer to the result's type, which matters only if it overflows that. */
  private static Term asOperand(Term operand, DecimalType result) {
    if (!operand.is(LogicalTypeFamily.INTEGER_NUMERIC)) {
      return operand.is(LogicalTypeRoot.DECIMAL) ? operand : null;
    }
    DecimalType own = asDecimal(operand.type());
    return cast(operand, wholeDigits(own) <= wholeDigits(result) ? own : result);
  }

  /** The narrowest decimal that holds all values of an exact type. */
  static DecimalType asDecimal(LogicalType type) {
    return type instanceof DecimalType decimal
        ? decimal
        : new DecimalType(LogicalTypeChecks.getPrecision(type), 0);
  }

  static int wholeDigits(DecimalType type) {
    return type.getPrecision() - type.getScale();
  }

  static Term cast(Term value, LogicalType type) {
    if (value.is(LogicalTypeRoot.BOOLEAN) && type.is(LogicalTypeFamily.INTEGER_NUMERIC)
        || value.is(LogicalTypeFamily.INTEGER_NUMERIC) && type.is(LogicalTypeRoot.BOOLEAN)) {
      return Term.call("cast", type, value);
    }
    if (!value.is(LogicalTypeFamily.NUMERIC) || !type.is(LogicalTypeFamily.NUMERIC)) {
      return null;
    }
    if (Term.engineType(value.type()).equals(Term.engineType(type))) {
      return value;
    }
    if (type instanceof DecimalType decimal) {
      return toDecimal(value, decimal);
    }
    if (!(value.type() instanceof DecimalType decimal)) {
      return Term.call("cast", type, value);
    }
    return type.is(LogicalTypeFamily.INTEGER_NUMERIC)
        ? Term.partial("cast", type, value)
        : cast(toDouble(value, decimal), type);
  }

  /** What overflows is null, on which Flink's arithmetic may throw. */
  private static Term toDecimal(Term value, DecimalType type) {
    if (value.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
      return null;
    }
    DecimalType own = asDecimal(value.type());
    boolean fits = wholeDigits(own) <= wholeDigits(type) && own.getScale() <= type.getScale();
    return fits ? Term.call("cast", type, value) : Term.partial("cast", type, value).mayThrow();
  }

  /**
   * Flink divides a narrow decimal's digits as doubles. A wide one gives the same while they are
   * exact.
   */
  private static Term toDouble(Term value, DecimalType type) {
    Term narrow = value;
    if (!DecimalData.isCompact(type.getPrecision())) {
      if (type.getScale() > EXACT_DIGITS) {
        throw Term.lacks("a cast to DOUBLE of ", List.of(value));
      }
      narrow = Term.partial("cast", new DecimalType(EXACT_DIGITS, type.getScale()), value);
    }
    Term digits = Term.call("cast", Term.DOUBLE, Term.call("unscaled_value", Term.LONG, narrow));
    return Term.call(
        "divide", Term.DOUBLE, digits, Literals.ofDouble(Math.pow(10, type.getScale())));
  }
}
