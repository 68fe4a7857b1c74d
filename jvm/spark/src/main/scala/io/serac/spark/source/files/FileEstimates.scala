package io.serac.spark.source.files

import java.util.{Collections, WeakHashMap}

import scala.collection.compat._
import scala.collection.concurrent.TrieMap

import org.apache.hadoop.fs.FileStatus
import org.apache.spark.sql.catalyst.QueryPlanningTracker
import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.datasources._

/** What some files are guessed to hold. The columns are by their names in lower case. */
final case class FileSummary(
    rows: Double,
    bytes: Long,
    columns: Map[String, FileSummary.Column],
    files: Int = 1)

object FileSummary {

  /** Numbers and dates as stored, so decimals are unscaled. */
  final case class Column(low: Double, high: Double, bytes: Double)
}

/** Guesses at the files of one query, which lists each relation and reads each footer once. */
final class FileEstimates private () {
  private val footers = new Footers
  private val summaries = TrieMap.empty[Any, FileSummary]

  def summary(
      relation: HadoopFsRelation,
      partitionFilters: Seq[Expression],
      dataFilters: Seq[Expression]): FileSummary = {
    // Spark's own indexes use no statistics, so other filters make no other listing.
    val used = if (FileEstimates.isSparks(relation)) Nil else dataFilters
    summaries.getOrElseUpdate(
      (relation.location, partitionFilters.toSet, used.toSet), {
        val listed = relation.location.listFiles(partitionFilters, used)
        summarize(relation, listed.flatMap(_.files.map(_.fileStatus)))
      }
    )
  }

  /** The rows in all partitions, where their files are known. */
  def unprunedRows(relation: HadoopFsRelation, pruned: FileSummary): Double =
    FileEstimates.knownFiles(relation).fold(pruned.rows) { files =>
      pruned.rows * math.max(1, files.map(_.getLen).sum.toDouble / pruned.bytes.max(1L))
    }

  private def summarize(relation: HadoopFsRelation, files: Seq[FileStatus]): FileSummary = {
    val bytes = files.map(_.getLen).sum
    val read =
      if (ParquetFormat.reads(relation.fileFormat)) footers.sample(relation, files) else Nil
    if (read.isEmpty) {
      FileSummary(
        bytes.toDouble / relation.dataSchema.defaultSize.max(1),
        bytes,
        Map.empty,
        files.size)
    } else {
      val scale = bytes.toDouble / read.map(_.bytes).sum
      val columns = read.flatMap(_.columns).groupMap(_._1)(_._2).map { case (name, parts) =>
        name -> Footers.union(parts, scale)
      }
      FileSummary(read.map(_.rows).sum * scale, bytes, columns, files.size)
    }
  }
}

/** As a rule, it gives the relations of a query their estimates, in place of an earlier query's. */
object FileEstimates extends Rule[LogicalPlan] {
  private val Tag = TreeNodeTag[FileEstimates]("serac.fileEstimates")

  /** Spark optimizes each subquery apart, but under its query's tracker. */
  private val byQuery =
    Collections.synchronizedMap(new WeakHashMap[QueryPlanningTracker, FileEstimates])

  override def apply(plan: LogicalPlan): LogicalPlan = {
    lazy val own = QueryPlanningTracker.get
      .fold(new FileEstimates)(byQuery.computeIfAbsent(_, _ => new FileEstimates))
    plan.foreach {
      case relation: LogicalRelation => relation.setTagValue(Tag, own)
      case _ =>
    }
    plan
  }

  def of(relation: LogicalPlan): FileEstimates = relation.getTagValue(Tag).getOrElse {
    val fresh = new FileEstimates
    relation.setTagValue(Tag, fresh)
    fresh
  }

  private[files] def of(node: FileSourceScanExec): FileEstimates =
    node.logicalLink.flatMap(_.collectLeaves().headOption).fold(new FileEstimates)(of(_))

  /** Whether a relation's files are listed without running a job. */
  def isSparks(relation: HadoopFsRelation): Boolean = relation.location match {
    case _: PartitioningAwareFileIndex | _: CatalogFileIndex => true
    case _ => false
  }

  /** All of a relation's files, if they have been listed already. */
  private[files] def knownFiles(relation: HadoopFsRelation): Option[Seq[FileStatus]] =
    Some(relation.location).collect { case index: PartitioningAwareFileIndex => index.allFiles() }
}
