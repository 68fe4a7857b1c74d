package io.serac.spark

import io.serac.spark.planner.convert.{Aggregates, Operators, Windows}

/** What the planner's tables hold, for the manual. */
object NativeNames {
  val byKind: Seq[(String, Seq[String])] = Seq(
    "Operators" -> Operators.names,
    "Aggregates" -> Aggregates.names,
    "Window functions" -> Windows.names)

  val generators: Seq[String] = Seq("explode", "posexplode", "inline", "stack")
}
