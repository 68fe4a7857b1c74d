package io.serac.spark.planner.convert

import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.catalyst.plans.logical.{Join, NO_BROADCAST_AND_REPLICATION}
import org.apache.spark.sql.catalyst.plans.logical.MergeRows.Instruction
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.datasources.v2.MergeRowsExec

import io.serac.spark.nodes._

/** Knows the parts of a MERGE's plan, and converts them. */
private[planner] object Merges {

  /**
   * Whether a join has the target of a MERGE on its left, and checks that no row of it matches
   * twice. All matches of a row must then meet in one task, so the target cannot be broadcast.
   */
  def joinsTarget(join: SparkPlan): Boolean = join.logicalLink.exists {
    case logical: Join =>
      logical.hint.leftHint.flatMap(_.strategy).contains(NO_BROADCAST_AND_REPLICATION)
    case _ => false
  }

  def convert(merge: MergeRowsExec): SparkPlan = {
    def bind[E <: Expression](unbound: E) =
      Operators.bind(Seq(unbound), merge.child.output).head.asInstanceOf[E]
    new SeracMergeRowsExec(
      bind(merge.isSourceRowPresent),
      bind(merge.isTargetRowPresent),
      merge.matchedInstructions.map(bind[Instruction]),
      merge.notMatchedInstructions.map(bind[Instruction]),
      merge.notMatchedBySourceInstructions.map(bind[Instruction]),
      merge.checkCardinality,
      merge.output,
      merge.child
    )(merge)
  }
}
