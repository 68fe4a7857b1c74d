package io.serac.spark.planner

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.QueryPlan
import org.apache.spark.sql.catalyst.plans.logical.{LogicalPlan, Sample}
import org.apache.spark.sql.catalyst.trees.{SQLQueryContext, TreeNodeTag}
import org.apache.spark.sql.execution.{SampleExec, SparkPlan}
import org.apache.spark.sql.execution.adaptive.QueryStageExec
import org.apache.spark.sql.serac.Version

import io.serac.spark.nodes.{MergeRowId, Replacement}

/** Knows the operators whose results depend on which partition a row is in, and where in it. */
object RowPlacement {

  /** Every rule asks at every re-plan, and a stage never changes. */
  private val Matters = TreeNodeTag[Boolean]("serac.placementMatters")

  /** Whether the rows beneath a node must be partitioned as stock partitions them. */
  def mattersTo(node: QueryPlan[_]): Boolean = node match {
    case native: Replacement => mattersTo(native.original.plan)
    case _: Sample | _: SampleExec => true
    case source: SparkPlan if Version.readsStream(source) => true
    case source: LogicalPlan if source.children.isEmpty && source.isStreaming => true
    case _ => !node.expressions.forall(e => e.deterministic || MergeRowId.isDefinedBy(e))
  }

  /** Whether it matters to any node of a plan, finished stages included. */
  def mattersIn(plan: QueryPlan[_]): Boolean = plan match {
    case stage: QueryStageExec =>
      stage.getTagValue(Matters).getOrElse {
        val matters = mattersIn(stage.plan)
        stage.setTagValue(Matters, matters)
        matters
      }
    case physical: SparkPlan => mattersTo(physical) || Plans.inputs(physical).exists(mattersIn)
    case logical: LogicalPlan => logical.exists(mattersTo)
    case _ => false
  }

  /** Whether stock repeats a node's answer from run to run, so that even the rows' order shows. */
  def isRepeatable(node: QueryPlan[_]): Boolean = node match {
    case _: Sample | _: SampleExec => true
    case _ =>
      mentions(node) {
        case random: Rand => !random.hideSeed
        case random: Randn => !random.hideSeed
        case uuid: Uuid => !isWrittenWithoutSeed(uuid)
        case _: Shuffle | _: SparkPartitionID | _: MonotonicallyIncreasingID => true
        case other => Version.isSeededText(other)
      }
  }

  /**
   * Whether a node asks which file its row came from. Spark's readers tell it through the thread.
   */
  def asksForFile(node: QueryPlan[_]): Boolean = mentions(node) {
    case _: InputFileName | _: InputFileBlockStart | _: InputFileBlockLength => true
    case _ => false
  }

  /** Analysis gives every call a seed, and leaves only the query's text to tell whose it is. */
  private def isWrittenWithoutSeed(uuid: Uuid): Boolean = uuid.origin.context match {
    case sql: SQLQueryContext => sql.fragment.equalsIgnoreCase("uuid()")
    case _ => false
  }

  private def mentions(node: QueryPlan[_])(wanted: Expression => Boolean): Boolean =
    node.expressions.exists(e => !e.deterministic && e.exists(wanted))
}
