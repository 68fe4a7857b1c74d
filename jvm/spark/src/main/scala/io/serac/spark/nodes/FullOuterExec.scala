package io.serac.spark.nodes

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Alias, Attribute, AttributeSet, Literal}
import org.apache.spark.sql.catalyst.optimizer.BuildRight
import org.apache.spark.sql.catalyst.plans.{LeftAnti, LeftSemi}
import org.apache.spark.sql.catalyst.plans.physical.SinglePartition
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec
import org.apache.spark.sql.execution.joins.{BroadcastHashJoinExec, ShuffledHashJoinExec}

/**
 * Makes a full outer join of a left outer one, whose right side is a [[SeracStageBroadcastExec]]
 * and whose left side is a projection of a scan. It hides its true form until its stage is made,
 * since adaptive execution cannot plan again around a side that appears twice.
 */
case class FullOuterExec(child: SparkPlan) extends UnaryExecNode {
  override def output: Seq[Attribute] = child.output.map(_.withNullability(true))

  /**
   * The join, and then the right side's rows without a match. One task finds those, from the left
   * side's keys that have a match. Reading the keys again costs less than shuffling every column.
   */
  def expanded: SparkPlan = {
    val join = child.asInstanceOf[BroadcastHashJoinExec]
    import join.{condition, left, leftKeys, right, rightKeys}
    val (wide, used) = (left.asInstanceOf[ProjectExec], AttributeSet(leftKeys ++ condition))
    val keys = wide.copy(projectList = wide.projectList.filter(used.contains))
    val matching = ShuffleExchangeExec(
      SinglePartition,
      join.copy(joinType = LeftSemi, condition = None, left = keys))
    val whole = CoalesceExec(1, right.children.head)
    val lone =
      ShuffledHashJoinExec(rightKeys, leftKeys, LeftAnti, BuildRight, condition, whole, matching)
    val nulls = left.output.map(column => Alias(Literal(null, column.dataType), column.name)())
    UnionExec(Seq(join, ProjectExec(nulls ++ right.output, lone)))
  }

  override protected def doExecute(): RDD[InternalRow] = expanded.execute()

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}
