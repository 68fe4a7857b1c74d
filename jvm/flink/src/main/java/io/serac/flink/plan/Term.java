package io.serac.flink.plan;

import io.serac.flink.runtime.Unsupported;
import io.serac.flink.stream.Slot;
import io.serac.proto.Call;
import io.serac.proto.EvalMode;
import io.serac.proto.Expression;
import io.serac.proto.Type;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.VarCharType;

/**
 * An expression for the engine, with its type in Flink. A timestamp is a long of microseconds.
 *
 * <p>A row on which an expression fails goes to Flink's own code, so a term may fail wherever it is
 * unsure. It must fail wherever Flink throws. The engine skips a call's other operands once one is
 * null and Flink does not, so what must be evaluated regardless is listed in the checks.
 */
record Term(LogicalType type, Expression expression, List<Expression> checks) {
  static final LogicalType BOOLEAN = new BooleanType();
  static final LogicalType INT = new IntType();
  static final LogicalType LONG = new BigIntType();
  static final LogicalType DOUBLE = new DoubleType();
  static final LogicalType STRING = VarCharType.STRING_TYPE;

  /** Operands are repeated, in checks for one, so an expression can grow fast as it nests. */
  private static final int MOST_BYTES = 1 << 20;

  static Type engineType(LogicalType type) {
    Type.Builder message = Type.newBuilder();
    if (type instanceof DecimalType decimal) {
      message.setPrecision(decimal.getPrecision()).setScale(decimal.getScale());
    }
    return message
        .setKind(
            switch (Slot.of(type)) {
              case BOOLEAN -> Type.Kind.BOOLEAN;
              case BYTE -> Type.Kind.BYTE;
              case SHORT -> Type.Kind.SHORT;
              case INT -> Type.Kind.INT;
              case LONG, MILLIS, NANOS -> Type.Kind.LONG;
              case FLOAT -> Type.Kind.FLOAT;
              case DOUBLE -> Type.Kind.DOUBLE;
              case DECIMAL, WIDE_DECIMAL -> Type.Kind.DECIMAL;
              case TEXT -> Type.Kind.STRING;
              case NESTED -> Type.Kind.BINARY;
            })
        .build();
  }

  static Term leaf(LogicalType type, Expression.Builder expression) {
    return new Term(type, expression.setType(engineType(type)).build(), List.of());
  }

  /** A call that cannot fail; where it could, it wraps around. */
  static Term call(String name, LogicalType type, Term... arguments) {
    return call(name, EvalMode.LEGACY, type, List.of(arguments));
  }

  /** A call that fails on the rows that it cannot compute. */
  static Term partial(String name, LogicalType type, Term... arguments) {
    return call(name, EvalMode.ANSI, type, List.of(arguments));
  }

  static Term call(String name, EvalMode mode, LogicalType type, List<Term> arguments) {
    Call.Builder call = Call.newBuilder().setFunction(name).setMode(mode);
    Set<Expression> checks = new LinkedHashSet<>();
    for (Term argument : arguments) {
      call.addArguments(argument.expression);
      checks.addAll(argument.checks);
    }
    Expression expression = Expression.newBuilder().setType(engineType(type)).setCall(call).build();
    if (expression.getSerializedSize() > MOST_BYTES) {
      throw new Unsupported("an expression is too large");
    }
    return new Term(type, expression, List.copyOf(checks));
  }

  /** A call that evaluates an argument only on the rows that reach it, as Flink's does. */
  static Term lazy(String name, LogicalType type, List<Term> arguments) {
    return call(name, EvalMode.LEGACY, type, arguments.stream().map(Term::checked).toList());
  }

  static Term and(Term... conditions) {
    return lazy("and", BOOLEAN, List.of(conditions));
  }

  static Term not(Term condition) {
    return call("not", BOOLEAN, condition);
  }

  /** The same value, as another type that the engine stores alike. */
  Term as(LogicalType other) {
    return new Term(other, expression, checks);
  }

  /** For a call on whose failures Flink may throw. */
  Term mayThrow() {
    return withCheck(expression);
  }

  /** Fails where a condition is false. */
  Term requiring(Term condition) {
    return withCheck(partial("flink_require", BOOLEAN, condition).expression);
  }

  private Term withCheck(Expression check) {
    return new Term(
        type, expression, Stream.concat(checks.stream(), Stream.of(check)).distinct().toList());
  }

  /** The same, with its checks inside. */
  Term checked() {
    List<Term> arguments = new ArrayList<>();
    checks.stream()
        .filter(check -> !check.equals(expression))
        .forEach(check -> arguments.add(new Term(BOOLEAN, check, List.of())));
    arguments.add(new Term(type, expression, List.of()));
    return arguments.size() == 1
        ? arguments.get(0)
        : call("flink_checked", EvalMode.LEGACY, type, arguments);
  }

  boolean is(LogicalTypeFamily family) {
    return type.is(family);
  }

  boolean is(LogicalTypeRoot root) {
    return type.is(root);
  }

  boolean isNull() {
    return expression.getKindCase() == Expression.KindCase.KIND_NOT_SET;
  }

  /** The value of a literal string. */
  String text() {
    if (!expression.hasLiteral() || !is(LogicalTypeFamily.CHARACTER_STRING)) {
      throw new Unsupported("a function has a pattern that is not a literal");
    }
    return expression.getLiteral().toStringUtf8();
  }

  static Unsupported lacks(String function, List<Term> arguments) {
    return new Unsupported(
        arguments.stream()
            .map(term -> term.type.copy(true).asSummaryString())
            .collect(Collectors.joining(", ", "the engine lacks " + function + "(", ")")));
  }
}
