package io.serac.spark.rules

import org.apache.spark.sql.catalyst.expressions.{Alias, AliasHelper}
import org.apache.spark.sql.catalyst.optimizer.BuildLeft
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution.{ProjectExec, SparkPlan}
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec

import io.serac.spark.expressions.Functions

/**
 * Spark's generated code computes a column where it is first used, so a row that a broadcast join
 * drops never raises. The engine computes it where it is defined. This rule moves the definitions
 * that can fail above such joins.
 */
private object DeferFailingProjections extends Rule[SparkPlan] with AliasHelper {
  private val Deferred = TreeNodeTag[Unit]("serac.deferred")

  override def apply(plan: SparkPlan): SparkPlan = plan.transformUp {
    case join: BroadcastHashJoinExec =>
      (if (join.buildSide == BuildLeft) join.right else join.left) match {
        case probe: ProjectExec => defer(join, probe)
        case _ => join
      }
    // Merged, so that a further join finds the definitions directly below it.
    case ProjectExec(results, inner: ProjectExec) if inner.getTagValue(Deferred).isDefined =>
      val definitions = getAliasMap(inner.projectList)
      ProjectExec(results.map(replaceAliasButKeepName(_, definitions)), inner.child)
  }

  private def defer(join: BroadcastHashJoinExec, probe: ProjectExec): SparkPlan = {
    val (late, early) = probe.projectList.partition {
      case alias: Alias =>
        !join.references.contains(alias.toAttribute) && Functions.canFail(alias.child)
      case _ => false
    }
    if (late.isEmpty || !probe.projectList.forall(_.deterministic) || !Plans.hasNativeScan(probe)) {
      join
    } else {
      val narrowed = ProjectExec((early ++ late.flatMap(_.references)).distinct, probe.child)
      val joined = join.mapChildren(side => if (side.eq(probe)) narrowed else side)
      val definitions = getAliasMap(late)
      val deferred = ProjectExec(join.output.map(c => definitions.getOrElse(c, c)), joined)
      deferred.setTagValue(Deferred, ())
      deferred
    }
  }
}
