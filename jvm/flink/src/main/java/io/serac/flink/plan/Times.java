package io.serac.flink.plan;

import io.serac.flink.runtime.Unsupported;
import java.io.ByteArrayOutputStream;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * Functions of dates and timestamps. Flink rounds times before 1970 in ways of its own, so rows
 * with those are left to it. Null means that the engine has no such function.
 *
 * @param isUtc whether the session's clocks show UTC, so that an instant can be read as a timestamp
 */
record Times(boolean isUtc) {
  private static final long MILLI = 1000;
  private static final long SECOND = 1000 * MILLI;
  private static final long MINUTE = 60 * SECOND;
  private static final long HOUR = 60 * MINUTE;
  private static final long DAY = 24 * HOUR;
  private static final long DAYS_TO_YEAR_10000 = 2_932_897;
  private static final Map<String, Long> UNITS =
      Map.of("SECOND", SECOND, "MINUTE", MINUTE, "HOUR", HOUR, "DAY", DAY);
  private static final Set<String> FIELDS =
      Set.of("yyyy", "yy", "MM", "dd", "HH", "mm", "ss", "SSS");
  private static final Pattern FORMAT_PART = Pattern.compile("(?s)([a-zA-Z])\\1*|'[^']*'+|.");

  static boolean isUtc(TableConfig config) {
    return config.getLocalTimeZone().normalized().equals(ZoneOffset.UTC);
  }

  private boolean isOnClock(LogicalType type) {
    return type.is(LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE)
        || isUtc && type.is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
  }

  Term apply(String name, LogicalType type, List<Term> arguments) {
    Term time = arguments.get(0);
    if (name.equals("+") || name.equals("-")) {
      return shift(name.equals("+") ? "add" : "subtract", time, arguments.get(1));
    }
    String[] words = name.split(" ");
    if (time.is(LogicalTypeRoot.DATE) && words[0].equals("EXTRACT")) {
      return partOfDate(words[1], type, modern(time, 1));
    }
    if (!isOnClock(time.type())) {
      return null;
    }
    Term micros = modern(time, DAY);
    return switch (words[0]) {
      case "EXTRACT" -> extract(words[1], type, micros);
      case "FLOOR" ->
          words.length == 2 && UNITS.containsKey(words[1])
              ? floor(micros, UNITS.get(words[1]))
              : null;
      case "DATE_FORMAT" ->
          Term.call(
              "format_time",
              type,
              micros,
              format(arguments.get(1).text()),
              Literals.ofBinary(new byte[3 * Integer.BYTES]));
      default -> null;
    };
  }

  /** From 1970 to 9999, for a value in which a day is that long. */
  private static Term modern(Term time, long day) {
    return time.requiring(
        Term.call(
            "and",
            Term.BOOLEAN,
            Term.call("greater_equal", Term.BOOLEAN, time, Literals.ofInteger(time.type(), 0)),
            Term.call(
                "less",
                Term.BOOLEAN,
                time,
                Literals.ofInteger(time.type(), DAYS_TO_YEAR_10000 * day))));
  }

  private static Term shift(String function, Term time, Term interval) {
    if (!time.is(LogicalTypeFamily.TIMESTAMP) || !interval.is(LogicalTypeRoot.INTERVAL_DAY_TIME)) {
      return null;
    }
    return Term.partial(
        function,
        time.type(),
        time,
        Term.partial("multiply", Term.LONG, interval, Literals.ofLong(MILLI)));
  }

  private static Term days(Term micros) {
    return Term.call("units_floor", Term.INT, micros, Literals.ofLong(DAY));
  }

  private static Term floor(Term micros, long unit) {
    Term units = Term.call("units_floor", Term.LONG, micros, Literals.ofLong(unit));
    return Term.partial("multiply", micros.type(), units, Literals.ofLong(unit));
  }

  private static Term extract(String unit, LogicalType type, Term micros) {
    long larger =
        switch (unit) {
          case "HOUR" -> DAY;
          case "MINUTE" -> HOUR;
          case "SECOND" -> MINUTE;
          default -> 0;
        };
    return larger == 0
        ? partOfDate(unit, type, days(micros))
        : Term.call(
            "whole_units", type, micros, Literals.ofLong(UNITS.get(unit)), Literals.ofLong(larger));
  }

  private static Term partOfDate(String unit, LogicalType type, Term days) {
    return Set.of("YEAR", "QUARTER", "MONTH", "DAY").contains(unit)
        ? Numbers.cast(Term.call(unit.toLowerCase(Locale.ROOT), Term.INT, days), type)
        : null;
  }

  /** A letter and its count for each field, as pattern.h has them. */
  private static Term format(String pattern) {
    ByteArrayOutputStream fields = new ByteArrayOutputStream();
    for (Matcher part = FORMAT_PART.matcher(pattern); part.find(); ) {
      String text = part.group();
      if (FIELDS.contains(text)) {
        fields.writeBytes(new byte[] {(byte) text.charAt(0), (byte) text.length()});
      } else if (text.matches("[-/:. _,]|'T'")) {
        fields.writeBytes(new byte[] {'\'', (byte) text.charAt(text.length() / 2)});
      } else {
        throw new Unsupported("the engine lacks " + text + " in a format of times");
      }
    }
    return Literals.ofBinary(fields.toByteArray());
  }

  Term cast(Term value, LogicalType type) {
    if (value.is(LogicalTypeRoot.DATE) && isOnClock(type)) {
      Term days = Term.call("cast", Term.LONG, modern(value, 1));
      return Term.partial("multiply", type, days, Literals.ofLong(DAY));
    }
    if (isOnClock(value.type()) && type.is(LogicalTypeRoot.DATE)) {
      return days(modern(value, DAY));
    }
    if (!value.is(LogicalTypeFamily.TIMESTAMP) || !value.is(type.getTypeRoot())) {
      return null;
    }
    int places = LogicalTypeChecks.getPrecision(type);
    if (places >= Math.min(LogicalTypeChecks.getPrecision(value.type()), 6)) {
      return value;
    }
    return places > 3
        ? null
        : floor(places == 3 ? value : modern(value, DAY), (long) Math.pow(10, 6 - places));
  }
}
