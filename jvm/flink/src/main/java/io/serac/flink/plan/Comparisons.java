package io.serac.flink.plan;

import io.serac.flink.runtime.Unsupported;
import io.serac.flink.stream.Slot;
import io.serac.proto.EvalMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** Comparisons, and the sets of ranges into which the planner turns IN and BETWEEN. */
final class Comparisons {
  private static final Map<String, String> FUNCTIONS =
      Map.of(
          "=",
          "equal",
          "<>",
          "equal",
          "<",
          "less",
          "<=",
          "less_equal",
          ">",
          "greater",
          ">=",
          "greater_equal");

  private Comparisons() {}

  static Term compare(String operator, Term left, Term right) {
    LogicalType common = commonType(left, right);
    if (common == null) {
      throw Term.lacks(operator, List.of(left, right));
    }
    Term result =
        Term.call(
            FUNCTIONS.get(operator), Term.BOOLEAN, operand(left, common), operand(right, common));
    return operator.equals("<>") ? Term.not(result) : result;
  }

  private static LogicalType commonType(Term left, Term right) {
    if (left.is(LogicalTypeFamily.NUMERIC) && right.is(LogicalTypeFamily.NUMERIC)) {
      if (!left.is(LogicalTypeRoot.DECIMAL) && !right.is(LogicalTypeRoot.DECIMAL)) {
        return Slot.of(left.type()).compareTo(Slot.of(right.type())) >= 0
            ? left.type()
            : right.type();
      }
      return left.is(LogicalTypeFamily.EXACT_NUMERIC) && right.is(LogicalTypeFamily.EXACT_NUMERIC)
          ? commonDecimal(Numbers.asDecimal(left.type()), Numbers.asDecimal(right.type()))
          : Term.DOUBLE;
    }
    boolean areTexts =
        left.is(LogicalTypeFamily.CHARACTER_STRING) && right.is(LogicalTypeFamily.CHARACTER_STRING);
    boolean areAlike =
        left.is(right.type().getTypeRoot()) && Slot.of(left.type()).compareTo(Slot.TEXT) < 0;
    return areTexts || areAlike ? left.type() : null;
  }

  private static DecimalType commonDecimal(DecimalType left, DecimalType right) {
    int scale = Math.max(left.getScale(), right.getScale());
    int whole = Math.max(Numbers.wholeDigits(left), Numbers.wholeDigits(right));
    return new DecimalType(Math.min(whole + scale, DecimalType.MAX_PRECISION), scale);
  }

  /** The engine orders NaN, and Java does not. Against a decimal, Flink also orders the zeros. */
  private static Term operand(Term value, LogicalType common) {
    if (!value.is(LogicalTypeFamily.NUMERIC)) {
      return value;
    }
    Term cast = Numbers.cast(value, common);
    if (!value.is(LogicalTypeFamily.APPROXIMATE_NUMERIC) || value.expression().hasLiteral()) {
      return cast;
    }
    return cast.requiring(
        Term.call("flink_is_ordinary", Term.BOOLEAN, Numbers.cast(value, Term.DOUBLE)));
  }

  static Term search(Term value, JsonNode literal) {
    if (value.is(LogicalTypeRoot.CHAR)) {
      throw new Unsupported("it looks for a CHAR in a list");
    }
    LogicalType type = Literals.typeOf(literal);
    JsonNode ranges = literal.at("/sarg/ranges");
    List<Term> choices = new ArrayList<>();
    List<Term> members = new ArrayList<>(List.of(value));
    for (JsonNode range : ranges) {
      boolean isPoint = range.has("lower") && range.get("lower").equals(range.get("upper"));
      Term point = isPoint ? Literals.of(range.at("/lower/value"), type) : null;
      if (isPoint && value.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
        throw new Unsupported("it looks for a floating-point number in a list");
      } else if (isPoint
          && commonType(value, point) != null
          && Term.engineType(type).equals(Term.engineType(value.type()))) {
        members.add(point);
      } else {
        choices.add(within(value, range, type));
      }
    }
    if (members.size() > 1) {
      choices.add(Term.call("in", EvalMode.LEGACY, Term.BOOLEAN, members));
    }
    if (choices.isEmpty()) {
      throw new Unsupported("it looks for a value in an empty list");
    }
    Term found = choices.size() == 1 ? choices.get(0) : Term.lazy("or", Term.BOOLEAN, choices);
    String ofNull = literal.at("/sarg/nullAs").asText();
    return ofNull.equals("UNKNOWN")
        ? found
        : Term.call("coalesce", Term.BOOLEAN, found, Literals.ofBoolean(ofNull.equals("TRUE")));
  }

  private static Term within(Term value, JsonNode range, LogicalType type) {
    List<Term> limits = new ArrayList<>();
    for (String end : List.of("lower", "upper")) {
      if (range.has(end)) {
        boolean isClosed = range.get(end).get("boundType").asText().equals("CLOSED");
        String operator = (end.equals("lower") ? ">" : "<") + (isClosed ? "=" : "");
        limits.add(compare(operator, value, Literals.of(range.get(end).get("value"), type)));
      }
    }
    if (limits.isEmpty()) {
      throw new Unsupported("it looks for a value in a range without ends");
    }
    return limits.size() == 1 ? limits.get(0) : Term.and(limits.get(0), limits.get(1));
  }
}
