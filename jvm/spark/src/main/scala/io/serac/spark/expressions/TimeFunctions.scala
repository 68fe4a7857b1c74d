package io.serac.spark.expressions

/** Dates, timestamps and intervals. */
private object TimeFunctions extends Family {
  override val rows: Seq[FunctionRow] =
    Seq(
      DateFunctions,
      TimestampFunctions,
      IntervalFunctions,
      TimeTextFunctions,
      VersionFunctions.Time).flatMap(_.rows)
}
