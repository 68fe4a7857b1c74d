package io.serac.spark.planner

import org.apache.spark.sql.catalyst.expressions.{DynamicPruningExpression, Literal}
import org.apache.spark.sql.catalyst.plans.physical.{Partitioning, PartitioningCollection}
import org.apache.spark.sql.execution.{DataSourceScanExec, SparkPlan}
import org.apache.spark.sql.execution.adaptive.{ExchangeQueryStageExec, QueryStageExec}
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec
import org.apache.spark.sql.serac.{NativeWrite, SeracWriteFilesExec}

import io.serac.spark.Settings
import io.serac.spark.nodes.{NativeExchange, SeracExec, SeracScanExec}
import io.serac.spark.planner.convert.{Caches, LateScans}
import io.serac.spark.planner.explain.Fallbacks

/** Questions that several rules ask about physical plans. */
private[planner] object Plans {

  /** A node's children, or what it stands for if it is a stage. */
  def inputs(plan: SparkPlan): Seq[SparkPlan] = plan match {
    case stage: QueryStageExec => Seq(stage.plan)
    case reused: ReusedExchangeExec => Seq(reused.child)
    case _ => plan.children
  }

  /** Like `exists`, but looks into stages too. */
  def contains(plan: SparkPlan)(wanted: SparkPlan => Boolean): Boolean =
    wanted(plan) || inputs(plan).exists(contains(_)(wanted))

  def hasNativeScan(plan: SparkPlan): Boolean = contains(plan)(isNativeScan)

  /** Whether a node is a native scan, or will become one when its stage is converted. */
  def isNativeScan(plan: SparkPlan): Boolean =
    plan.isInstanceOf[SeracScanExec] || LateScans.verdict(plan).exists(_.isRight) ||
      Caches.isNative(plan)

  /** Whether EXPLAIN has anything of Serac's to show for a converted plan. */
  def concernsSerac(plan: SparkPlan): Boolean = contains(plan) {
    case _: SeracExec | _: NativeExchange | _: NativeWrite | _: SeracWriteFilesExec => true
    case _: DataSourceScanExec | _: BatchScanExec => Settings.isOn(plan.conf)
    case node => LateScans.verdict(node).isDefined || node.getTagValue(Fallbacks.Reason).isDefined
  }

  /** Whether a scan that has not started waits for dynamic partition pruning. */
  def awaitsPruning(plan: SparkPlan): Boolean = plan.collectLeaves().exists(_.expressions.exists {
    case DynamicPruningExpression(filter) => filter != Literal.TrueLiteral
    case _ => false
  })

  /** Every way in which a plan with this partitioning is partitioned. */
  def partitionings(partitioning: Partitioning): Seq[Partitioning] = partitioning match {
    case PartitioningCollection(all) => all.flatMap(partitionings)
    case single => Seq(single)
  }

  /** Matches a native stage that has run. */
  object Finished {
    def unapply(plan: SparkPlan): Option[ExchangeQueryStageExec] = plan match {
      case stage: ExchangeQueryStageExec
          if stage.isMaterialized && NativeExchange.behind(stage).isDefined =>
        Some(stage)
      case _ => None
    }
  }
}
