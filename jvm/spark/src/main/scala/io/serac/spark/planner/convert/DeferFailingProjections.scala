package io.serac.spark.planner.convert

import org.apache.spark.sql.catalyst.expressions.{Alias, AliasHelper}
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution.{ProjectExec, SampleExec, SparkPlan}
import org.apache.spark.sql.execution.joins.BroadcastNestedLoopJoinExec

import io.serac.spark.expressions.Functions

/**
 * Spark's generated code computes a column where it is first used, so a row that a broadcast join
 * or a sample drops never raises. The engine computes it where it is defined. This rule moves the
 * definitions that can fail above those operators.
 */
private[planner] object DeferFailingProjections extends Rule[SparkPlan] with AliasHelper {
  private val Deferred = TreeNodeTag[Unit]("serac.deferred")

  override def apply(plan: SparkPlan): SparkPlan = plan.transformUp {
    case join @ Joins.Broadcasting(_, probe: ProjectExec) if isGenerated(join) => defer(join, probe)
    case sample @ SampleExec(_, _, _, _, input: ProjectExec) => defer(sample, input)
    // Merged, so that a further join finds the definitions directly below it.
    case ProjectExec(results, inner: ProjectExec) if inner.getTagValue(Deferred).isDefined =>
      val definitions = getAliasMap(inner.projectList)
      ProjectExec(results.map(replaceAliasButKeepName(_, definitions)), inner.child)
  }

  private def isGenerated(join: SparkPlan): Boolean = join match {
    case loop: BroadcastNestedLoopJoinExec => loop.supportCodegen
    case _ => true
  }

  private def defer(dropper: SparkPlan, input: ProjectExec): SparkPlan = {
    val (late, early) = input.projectList.partition {
      case alias: Alias =>
        !dropper.references.contains(alias.toAttribute) && Functions.canFail(alias.child)
      case _ => false
    }
    val isDeterministic = input.projectList.forall(_.deterministic)
    if (late.isEmpty || !isDeterministic || !Crossing.reachesEngine(input)) {
      dropper
    } else {
      val narrowed = ProjectExec((early ++ late.flatMap(_.references)).distinct, input.child)
      val thinned = dropper.mapChildren(side => if (side.eq(input)) narrowed else side)
      val definitions = getAliasMap(late)
      val deferred = ProjectExec(dropper.output.map(c => definitions.getOrElse(c, c)), thinned)
      deferred.setTagValue(Deferred, ())
      deferred
    }
  }
}
