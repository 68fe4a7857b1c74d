package io.serac.spark.planner.convert

/** Spark 3.5 has no aggregates of its own. */
private object VersionAggregates {
  val rows: Seq[NamedRow[AggregateCall, AggregateFunctions.Buffer]] = Nil
}
