package io.serac.flink.plan;

import io.serac.flink.runtime.Unsupported;
import io.serac.proto.EvalMode;
import java.util.List;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Collectors;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Functions of strings, and casts to and from them. Null means that the engine has none. */
final class Texts {
  private static final int LONGEST_NUMBER = 41;

  /**
   * The patterns that mean the same to Java and to the engine, on printable ASCII: plain
   * characters, simple escapes and classes, each perhaps repeated; groups, perhaps optional;
   * anchors and choices.
   */
  private static final Pattern PORTABLE_PATTERN;

  static {
    String escape = "\\\\[dDwWsS\\p{Punct}]";
    String member =
        "(?:[a-zA-Z0-9]-[a-zA-Z0-9]|&(?!&)|[ -~&&[^-\\[\\]\\\\&]]|" + escape + "(?!-[^\\]]))";
    String atom =
        "(?:[ -~&&[^\\\\\\[\\](){}*+?|^$]]|" + escape + "|\\[\\^?+(?![:.=])" + member + "++-?\\])";
    String repeat = "(?:(?:[*+?]|\\{\\d{1,3}(?:,\\d{0,3})?\\})\\??)?";
    PORTABLE_PATTERN = Pattern.compile("(?:" + atom + repeat + "|\\((?:\\?:)?|\\)\\??|[|^$])*+");
  }

  private Texts() {}

  static Term apply(String name, LogicalType type, List<Term> arguments) {
    String signature = arguments.stream().map(Texts::letterOf).collect(Collectors.joining());
    if (signature.matches("s+") && (name.equals("CONCAT") || name.equals("||"))) {
      return Term.call("concat", EvalMode.LEGACY, type, arguments);
    }
    Term text = arguments.isEmpty() ? null : arguments.get(0);
    Term second = arguments.size() < 2 ? null : arguments.get(1);
    return switch (name + ":" + signature) {
      case "LOWER:s" -> Term.partial("flink_lower", type, text);
      case "UPPER:s" -> Term.partial("flink_upper", type, text);
      case "CHAR_LENGTH:s", "CHARACTER_LENGTH:s" -> Term.call("length", type, valid(text));
      case "SUBSTRING:si", "SUBSTR:si" ->
          substring(type, text, second, Literals.ofInteger(Term.INT, Integer.MAX_VALUE));
      case "SUBSTRING:sii", "SUBSTR:sii" -> substring(type, text, second, arguments.get(2));
      case "TRIM BOTH:ss" -> trim("trim", type, second, text);
      case "TRIM LEADING:ss" -> trim("ltrim", type, second, text);
      case "TRIM TRAILING:ss" -> trim("rtrim", type, second, text);
      case "REPLACE:sss" ->
          Term.call("replace", type, valid(text), valid(second), valid(arguments.get(2)))
              .requiring(Comparisons.compare("<>", second, Literals.ofText("")));
      case "SPLIT_INDEX:ssi" ->
          Term.partial("flink_split_index", type, valid(text), valid(second), arguments.get(2));
      case "LIKE:ss" -> like(text, second);
      case "REGEXP:ss" ->
          Term.partial("rlike", type, printable(text), pattern(second), Literals.ofText(""));
      case "REGEXP_EXTRACT:ss" -> extract(type, text, second, Literals.ofInteger(Term.INT, 0));
      case "REGEXP_EXTRACT:ssi" -> extract(type, text, second, arguments.get(2));
      default -> null;
    };
  }

  private static String letterOf(Term argument) {
    return argument.is(LogicalTypeFamily.CHARACTER_STRING)
        ? "s"
        : argument.is(LogicalTypeRoot.INTEGER) ? "i" : "?";
  }

  private static Term valid(Term text) {
    return text.expression().hasLiteral() ? text : Term.partial("validate_utf8", text.type(), text);
  }

  private static Term printable(Term text) {
    return Term.partial("flink_printable", text.type(), text);
  }

  private static Term substring(LogicalType type, Term text, Term start, Term length) {
    Term zero = Literals.ofInteger(Term.INT, 0);
    return Term.call("substring", type, valid(text), start, length)
        .requiring(Comparisons.compare(">=", start, zero))
        .requiring(Comparisons.compare(">=", length, zero));
  }

  private static Term trim(String function, LogicalType type, Term text, Term characters) {
    return characters.text().equals(" ") ? Term.call(function, type, valid(text)) : null;
  }

  /** Flink's other wildcard and its escapes vary with the shape of the pattern. */
  private static Term like(Term text, Term pattern) {
    if (pattern.text().matches("(?s).*[_\\\\\\uFFFD].*")) {
      throw new Unsupported("a LIKE pattern has an underscore or an escape");
    }
    return Term.call("like", Term.BOOLEAN, valid(text), pattern, Literals.ofText("\\"));
  }

  private static Term pattern(Term pattern) {
    try {
      Pattern.compile(pattern.text());
    } catch (PatternSyntaxException e) {
      throw new Unsupported("a regular expression is malformed");
    }
    if (!PORTABLE_PATTERN.matcher(pattern.text()).matches()) {
      throw new Unsupported("a regular expression has more than the plain constructs");
    }
    return pattern;
  }

  private static Term extract(LogicalType type, Term text, Term pattern, Term group) {
    return group.expression().hasLiteral()
        ? Term.partial(
            "flink_regexp_extract",
            type,
            printable(text),
            group,
            pattern(pattern),
            Literals.ofText(""))
        : null;
  }

  /** Only casts that neither cut nor pad. */
  static Term cast(Term value, LogicalType type) {
    boolean isText = value.is(LogicalTypeFamily.CHARACTER_STRING);
    if (isText && type.is(LogicalTypeFamily.INTEGER_NUMERIC)) {
      return Term.partial("cast", type, Term.partial("flink_plain_integer", Term.LONG, value))
          .mayThrow();
    }
    if (!(type instanceof VarCharType target)) {
      return null;
    }
    if (isText) {
      return LogicalTypeChecks.getLength(value.type()) <= target.getLength() ? value : null;
    }
    if (!value.is(LogicalTypeFamily.EXACT_NUMERIC) || target.getLength() < LONGEST_NUMBER) {
      return null;
    }
    return Term.call(
        value.is(LogicalTypeRoot.DECIMAL) ? "decimal_to_plain_text" : "number_to_text",
        type,
        value);
  }
}
