package io.serac.core;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;

/**
 * The functions of doubles that only the running JVM computes as Spark does, to the last bit. The
 * engine hands over a batch's operands in place, in one call.
 */
public enum JavaMaths {
  CBRT,
  EXP,
  EXPM1,
  LN,
  LOG,
  LOG2,
  LOG10,
  LOG1P,
  POW,
  HYPOT,
  SIN,
  COS,
  TAN,
  COT,
  SEC,
  CSC,
  ASIN,
  ACOS,
  ATAN,
  ATAN2,
  SINH,
  COSH,
  TANH,
  ASINH,
  ACOSH,
  ATANH;

  private static final double LN_2 = StrictMath.log(2);

  /** From here on, a square overflows. */
  private static final double HUGE = Math.sqrt(Double.MAX_VALUE);

  /** Replaces each x by the result. A function of one operand ignores its y. */
  void apply(ByteBuffer xBytes, ByteBuffer yBytes) {
    DoubleBuffer xs = xBytes.order(ByteOrder.nativeOrder()).asDoubleBuffer();
    DoubleBuffer ys = yBytes.order(ByteOrder.nativeOrder()).asDoubleBuffer();
    for (int i = 0; i < xs.limit(); i++) {
      xs.put(i, of(xs.get(i), ys.get(i)));
    }
  }

  private double of(double x, double y) {
    return switch (this) {
      case CBRT -> Math.cbrt(x);
      case EXP -> StrictMath.exp(x);
      case EXPM1 -> StrictMath.expm1(x);
      case LN -> StrictMath.log(x);
      case LOG -> StrictMath.log(y) / StrictMath.log(x);
      case LOG2 -> StrictMath.log(x) / LN_2;
      case LOG10 -> StrictMath.log10(x);
      case LOG1P -> StrictMath.log1p(x);
      case POW -> StrictMath.pow(x, y);
      case HYPOT -> Math.hypot(x, y);
      case SIN -> Math.sin(x);
      case COS -> Math.cos(x);
      case TAN -> Math.tan(x);
      case COT -> 1 / Math.tan(x);
      case SEC -> 1 / Math.cos(x);
      case CSC -> 1 / Math.sin(x);
      case ASIN -> Math.asin(x);
      case ACOS -> Math.acos(x);
      case ATAN -> Math.atan(x);
      case ATAN2 -> Math.atan2(x + 0.0, y + 0.0);
      case SINH -> Math.sinh(x);
      case COSH -> Math.cosh(x);
      case TANH -> Math.tanh(x);
      case ASINH -> asinh(x);
      case ACOSH -> acosh(x);
      case ATANH -> 0.5 * (StrictMath.log1p(x) - StrictMath.log1p(-x));
    };
  }

  private static double asinh(double x) {
    return Math.abs(x) >= HUGE
        ? Math.copySign(StrictMath.log(Math.abs(x)) + LN_2, x)
        : StrictMath.log(x + Math.sqrt(x * x + 1));
  }

  private static double acosh(double x) {
    if (x >= HUGE) {
      return StrictMath.log(x) + LN_2;
    }
    return x < 1 ? Double.NaN : StrictMath.log(x + Math.sqrt(x * x - 1));
  }
}
