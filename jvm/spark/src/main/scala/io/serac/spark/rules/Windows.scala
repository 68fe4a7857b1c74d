package io.serac.spark.rules

import org.apache.spark.sql.execution.SparkPlan

import io.serac.spark.expressions.Unsupported

/** Converts windows and their group limits. */
private object Windows {
  def convert(plan: SparkPlan): SparkPlan = throw new Unsupported(s"${plan.nodeName} is not native")
}
