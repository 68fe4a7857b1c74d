package io.serac.spark.rules

import org.apache.spark.sql.catalyst.expressions.{DynamicPruningExpression, Literal}
import org.apache.spark.sql.catalyst.plans.physical.{Partitioning, PartitioningCollection}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.adaptive.{ExchangeQueryStageExec, QueryStageExec}
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec

import io.serac.spark.nodes.{NativeExchange, ScanNote, SeracScanExec}

/** Questions that several rules ask about physical plans. */
private object Plans {

  /** A node's children, or what it stands for if it is a stage. */
  def inputs(plan: SparkPlan): Seq[SparkPlan] = plan match {
    case stage: QueryStageExec => Seq(stage.plan)
    case reused: ReusedExchangeExec => Seq(reused.child)
    case _ => plan.children
  }

  /** Like `exists`, but looks into stages too. */
  def contains(plan: SparkPlan)(wanted: SparkPlan => Boolean): Boolean =
    wanted(plan) || inputs(plan).exists(contains(_)(wanted))

  def hasNativeScan(plan: SparkPlan): Boolean = contains(plan)(_.isInstanceOf[SeracScanExec])

  /** Why a node is an Iceberg scan that stays in Spark, if it is one. */
  def scanNote(plan: SparkPlan): Option[ScanNote] = plan match {
    case scan: BatchScanExec => scan.runtimeFilters.collectFirst { case note: ScanNote => note }
    case _ => None
  }

  def readsIceberg(plan: SparkPlan): Boolean =
    contains(plan)(node => node.isInstanceOf[SeracScanExec] || scanNote(node).isDefined)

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
