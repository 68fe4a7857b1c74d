package io.serac.spark.planner.explain

import org.apache.spark.sql.catalyst.expressions.PythonFuncExpression
import org.apache.spark.sql.execution.{ObjectConsumerExec, ObjectProducerExec, SparkPlan}

/** Says what a user wrote to get one of Spark's operators, whose own name may not tell. */
private[planner] object Written {
  private val ByNodeName = Map(
    "AppendColumns" -> "groupByKey",
    "AppendColumnsWithObject" -> "groupByKey",
    "CoGroup" -> "cogroup",
    "MapElements" -> "map",
    "MapGroups" -> "mapGroups",
    "MapPartitions" -> "mapPartitions",
    "SparkScriptTransformation" -> "TRANSFORM"
  )

  def apply(node: SparkPlan): String = {
    val python = node.expressions.flatMap(_.collect { case udf: PythonFuncExpression => udf.name })
    node match {
      case _ if python.nonEmpty => s"the Python function ${python.head}"
      case _ if ByNodeName.contains(node.nodeName) => ByNodeName(node.nodeName)
      case _: ObjectProducerExec | _: ObjectConsumerExec => "a typed Dataset's function"
      case _ => "the operator"
    }
  }
}
