package io.serac.spark.planner.convert

import org.apache.spark.resource.ResourceProfile
import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression, PythonUDF}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.python.ArrowEvalPythonExec
import org.apache.spark.sql.types.StructType

import io.serac.spark.nodes._

/** Converts the operators that exchange Arrow batches with Python. */
object PythonOperators {
  def evaluating(node: ArrowEvalPythonExec): SparkPlan = {
    val functions = Operators.bind(node.udfs, node.child.output)
    SeracArrowEvalPythonExec(functions, node.evalType, node.child)(new Original(node))
  }

  def mapping(
      node: SparkPlan,
      function: Expression,
      isBarrier: Boolean,
      profile: Option[ResourceProfile]): SparkPlan = {
    val child = node.children.head
    SeracMapInBatchExec(alone(function), child.schema, isBarrier, profile, child)(
      new Original(node))
  }

  /** The child has a column for each key, and then the frame. A key in the frame is sent once. */
  def grouping(
      node: SparkPlan,
      keys: Seq[Attribute],
      function: Expression,
      sendsStruct: Boolean): SparkPlan = {
    val child = node.children.head
    val input = child.output.toIndexedSeq
    def find(key: Attribute, among: Seq[Int]) = among.indexWhere(input(_).semanticEquals(key))
    val values = input.indices.drop(keys.size)
    val columns = keys.filter(find(_, values) < 0).map(find(_, input.indices)) ++ values
    SeracFlatMapGroupsExec(
      alone(function),
      columns,
      keys.map(find(_, columns)),
      columns.size - values.size,
      StructType(columns.map(child.schema(_))),
      sendsStruct,
      child)(new Original(node))
  }

  /** A function of a whole frame takes nothing from its own arguments. */
  private def alone(function: Expression): PythonUDF =
    function.asInstanceOf[PythonUDF].copy(children = Nil)
}
