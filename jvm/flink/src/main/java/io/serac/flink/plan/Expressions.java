package io.serac.flink.plan;

import com.google.protobuf.ByteString;
import io.serac.flink.runtime.Unsupported;
import io.serac.flink.stream.Slot;
import io.serac.proto.EvalMode;
import io.serac.proto.Expression;
import io.serac.proto.StreamColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;

/** Translates one operator's expressions from a compiled plan's JSON, and lists what they read. */
final class Expressions {
  private static final int MOST_DEPTH = 100;

  private final List<RowType> inputs;
  private final Times times;
  private final List<StreamColumn> columns = new ArrayList<>();
  private int depth;

  /** The fields of several inputs are numbered on. */
  Expressions(TableConfig config, RowType... inputs) {
    this.inputs = List.of(inputs);
    times = new Times(Times.isUtc(config));
  }

  /** The name of a built-in function, or of a user's in words that match no such name. */
  static String nameOf(JsonNode call) {
    String name = call.path("internalName").asText();
    return name.isEmpty()
        ? "a user's function"
        : name.substring(1, name.lastIndexOf('$')).toUpperCase(Locale.ROOT);
  }

  Expression message(JsonNode json) {
    return term(json).checked().expression();
  }

  List<StreamColumn> columns() {
    return columns;
  }

  private Term term(JsonNode json) {
    if (++depth > MOST_DEPTH) {
      throw new Unsupported("an expression is nested over 100 deep");
    }
    Term term =
        switch (json.get("kind").asText()) {
          case "INPUT_REF", "FIELD_ACCESS" -> column(json);
          case "LITERAL" -> Literals.of(json.get("value"), Literals.typeOf(json));
          case "CALL" -> call(json);
          default -> throw new Unsupported("it has a correlated expression");
        };
    depth--;
    return term;
  }

  private Term column(JsonNode json) {
    StreamColumn.Builder column = StreamColumn.newBuilder();
    LogicalType type = follow(json, column);
    StreamColumn built = column.setType(Term.engineType(type)).build();
    if (!columns.contains(built)) {
      columns.add(built);
    }
    return Term.leaf(type, Expression.newBuilder().setColumn(columns.indexOf(built)));
  }

  /** Adds the steps to a field, and returns its type. */
  private LogicalType follow(JsonNode json, StreamColumn.Builder column) {
    RowType owner;
    int field;
    if (json.get("kind").asText().equals("INPUT_REF")) {
      field = json.get("inputIndex").asInt();
      boolean isRight = field >= inputs.get(0).getFieldCount();
      field -= isRight ? inputs.get(0).getFieldCount() : 0;
      owner = inputs.get(column.setInput(isRight ? 1 : 0).getInput());
    } else if (json.has("expr") && follow(json.get("expr"), column) instanceof RowType row) {
      owner = row;
      field = row.getFieldIndex(json.get("name").asText());
    } else {
      throw new Unsupported("it reads a field of a computed or structured value");
    }
    column.addPath(
        StreamColumn.Step.newBuilder()
            .setShape(ByteString.copyFrom(Slot.shapeOf(owner)))
            .setField(field));
    return owner.getTypeAt(field);
  }

  private Term call(JsonNode json) {
    String name = nameOf(json);
    LogicalType type = Literals.typeOf(json);
    JsonNode operands = json.get("operands");
    if (name.equals("SEARCH")) {
      return Comparisons.search(term(operands.get(0)), operands.get(1));
    }
    List<Term> arguments = new ArrayList<>();
    for (JsonNode operand : operands) {
      if (operand.has("symbol")) {
        name += " " + operand.get("value").asText();
      } else {
        arguments.add(term(operand));
      }
    }
    Term result = apply(name, type, arguments);
    if (result == null || !Term.engineType(result.type()).equals(Term.engineType(type))) {
      throw Term.lacks(name, arguments);
    }
    return result.as(type);
  }

  /** Returns null for a function, or for types of its arguments, that the engine lacks. */
  private Term apply(String name, LogicalType type, List<Term> arguments) {
    Term first = arguments.isEmpty() ? null : arguments.get(0);
    return switch (name) {
      case "AND", "OR" -> Term.lazy(name.toLowerCase(Locale.ROOT), type, arguments);
      case "NOT" -> Term.not(first);
      case "IS NULL" -> Term.call("is_null", type, first);
      case "IS NOT NULL" -> Term.call("is_not_null", type, first);
      case "IS TRUE" -> isTrue(first);
      case "IS NOT TRUE" -> Term.not(isTrue(first));
      case "IS FALSE" -> isTrue(Term.not(first));
      case "IS NOT FALSE" -> Term.not(isTrue(Term.not(first)));
      case "=", "<>", "<", "<=", ">", ">=" -> Comparisons.compare(name, first, arguments.get(1));
      case "CASE" -> Term.lazy("case", type, branches(type, arguments));
      case "IF" -> Term.call("case", EvalMode.LEGACY, type, branches(type, arguments));
      case "COALESCE", "IFNULL" ->
          Term.call(
              "coalesce",
              EvalMode.LEGACY,
              type,
              arguments.stream().map(value -> cast(value, type)).toList());
      case "CAST" -> cast(first, type);
      case "REINTERPRET" -> first.is(type.getTypeRoot()) ? first : null;
      case "PROCTIME" -> Literals.ofNull(type); // until it is materialized
      default -> {
        if (arguments.stream().anyMatch(argument -> argument.is(LogicalTypeFamily.DATETIME))) {
          yield times.apply(name, type, arguments);
        }
        boolean isNumeric =
            first != null
                && arguments.stream().allMatch(argument -> argument.is(LogicalTypeFamily.NUMERIC));
        yield isNumeric ? Numbers.apply(name, type, arguments) : Texts.apply(name, type, arguments);
      }
    };
  }

  private static Term isTrue(Term condition) {
    return Term.call("coalesce", Term.BOOLEAN, condition, Literals.ofBoolean(false));
  }

  private List<Term> branches(LogicalType type, List<Term> arguments) {
    return IntStream.range(0, arguments.size())
        .mapToObj(
            i ->
                i % 2 == 0 && i + 1 < arguments.size()
                    ? arguments.get(i)
                    : cast(arguments.get(i), type))
        .toList();
  }

  private Term cast(Term value, LogicalType type) {
    Term result;
    if (value.isNull()) {
      result = Literals.ofNull(type);
    } else if (value.type().copy(true).equals(type.copy(true))) {
      result = value;
    } else if (value.is(LogicalTypeFamily.DATETIME)) {
      result = times.cast(value, type);
    } else if (value.is(LogicalTypeFamily.CHARACTER_STRING)
        || type.is(LogicalTypeFamily.CHARACTER_STRING)) {
      result = Texts.cast(value, type);
    } else {
      result = Numbers.cast(value, type);
    }
    if (result == null) {
      throw Term.lacks("a cast to " + type.copy(true).asSummaryString() + " of ", List.of(value));
    }
    return result.as(type);
  }
}
