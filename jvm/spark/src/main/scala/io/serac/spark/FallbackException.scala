package io.serac.spark

/** Thrown under `spark.serac.strict` when part of a query would not run natively. */
final class FallbackException(val reasons: Seq[String])
    extends RuntimeException(
      s"${Settings.Strict.key} is on, and this would run in Spark: ${reasons.mkString("; ")}"
    )
