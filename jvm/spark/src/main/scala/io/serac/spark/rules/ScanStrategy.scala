package io.serac.spark.rules

import scala.jdk.OptionConverters._
import scala.util.control.NonFatal

import org.apache.spark.SPARK_VERSION
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.expressions.{
  BloomFilterMightContain, DynamicPruning, Expression, NamedExpression
}
import org.apache.spark.sql.catalyst.planning.PhysicalOperation
import org.apache.spark.sql.catalyst.plans.logical.{LogicalPlan, ReturnAnswer, Sample}
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.connector.read.LocalScan
import org.apache.spark.sql.execution.{SparkPlan, SparkStrategy}
import org.apache.spark.sql.execution.datasources.v2.{BatchScanExec, DataSourceV2ScanRelation}
import org.apache.spark.sql.execution.joins.StoragePartitionJoinParams
import org.apache.spark.sql.serac.Internals

import io.serac.core.Engine
import io.serac.spark.Settings
import io.serac.spark.nodes.{ScanNote, SeracScanExec}
import io.serac.spark.source.IcebergScan

/**
 * Plans Iceberg scans. Spark's own node would list its partitions, and broadcast the table, each
 * time that adaptive execution plans again; a verdict here is reached once per query.
 */
final class ScanStrategy(session: SparkSession) extends SparkStrategy {
  import ScanStrategy._

  private def conf = session.sessionState.conf

  override def apply(plan: LogicalPlan): Seq[SparkPlan] = plan match {
    case ReturnAnswer(query) =>
      if (Settings.Enabled(conf)) judgeScans(query)
      Nil
    case PhysicalOperation(columns, filters, relation: DataSourceV2ScanRelation) =>
      relation.getTagValue(Verdict).toSeq.map(planScan(columns, filters, relation, _))
    case _ => Nil
  }

  private def judgeScans(query: LogicalPlan): Unit = {
    lazy val veto = whyNotQuery(query)
    query.foreach {
      case relation: DataSourceV2ScanRelation if isUnjudged(relation) =>
        val verdict = veto.toLeft(()).flatMap(_ => judge(relation))
        relation.setTagValue(Verdict, verdict.left.map(ScanNote(relation.scan.description(), _)))
      case _ =>
    }
  }

  private def isUnjudged(relation: DataSourceV2ScanRelation) =
    IcebergScan.isIceberg(relation.scan) && !relation.scan.isInstanceOf[LocalScan] &&
      relation.getTagValue(Verdict).isEmpty

  private def whyNotQuery(query: LogicalPlan): Option[String] =
    if (!SPARK_VERSION.startsWith(SparkVersion)) {
      Some(s"this jar is for Spark ${SparkVersion}x, not $SPARK_VERSION")
    } else if (query.isStreaming) {
      Some("the query is a stream")
    } else if (!query.deterministic || query.exists(_.isInstanceOf[Sample])) {
      Some("the query has a sample or a non-deterministic function, which depends on Spark's own partitions and row order")
    } else {
      Switches.whyOff(conf, "Scan", "BatchScan").orElse(Engine.loadFailure().toScala)
    }

  private def judge(relation: DataSourceV2ScanRelation): Either[String, IcebergScan] =
    if (relation.keyGroupedPartitioning.exists(_.nonEmpty)) {
      Left("it keeps its partitions for a storage-partitioned join")
    } else {
      try IcebergScan(relation.scan, relation.output)
      catch {
        case failure @ (NonFatal(_) | _: LinkageError) => Left(s"planning it failed: $failure")
      }
    }

  private def planScan(
      columns: Seq[NamedExpression],
      filters: Seq[Expression],
      relation: DataSourceV2ScanRelation,
      verdict: Either[ScanNote, IcebergScan]
  ): SparkPlan = {
    val (pruning, conditions) = filters.partition(_.isInstanceOf[DynamicPruning])
    verdict match {
      case Right(scan) =>
        // Spark's Bloom filters only save work, and cost a second scan. Key filters replace them.
        val exact = conditions.filterNot(_.isInstanceOf[BloomFilterMightContain])
        val node = SeracScanExec(relation.output, scan, pruning)
        Internals.withProjectAndFilter(columns, exact, node)
      case Left(note) =>
        val grouping = StoragePartitionJoinParams(relation.keyGroupedPartitioning)
        val node = BatchScanExec(
          relation.output,
          relation.scan,
          pruning :+ note,
          relation.ordering,
          relation.relation.table,
          grouping)
        Internals.withProjectAndFilter(columns, conditions, node)
    }
  }
}

private object ScanStrategy {
  private val SparkVersion = "4.1."
  private val Verdict = TreeNodeTag[Either[ScanNote, IcebergScan]]("serac.scan")

  def isNative(relation: DataSourceV2ScanRelation): Boolean =
    relation.getTagValue(Verdict).exists(_.isRight)
}
