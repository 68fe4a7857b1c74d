package io.serac.spark.expressions

/** Arithmetic, maths and casts. */
private object NumberFunctions extends Family {
  override val rows: Seq[FunctionRow] =
    Seq(ArithmeticFunctions, MathsFunctions, CastFunctions).flatMap(_.rows)
}
