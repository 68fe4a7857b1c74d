package io.serac.spark.expressions

/** Says why something cannot run natively, in words fit for EXPLAIN. */
final class Unsupported(val reason: String) extends Exception(reason, null, false, false)
