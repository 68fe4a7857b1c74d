package io.serac.spark.sql

import io.serac.spark.Settings._
import io.serac.spark.support.TestSession.{Partitions, Unset}

/** Settings under which a query runs once more. */
final case class Rerun(settings: Map[String, String]) {

  /** Those that can change stock's answer to a query. */
  def semantic(sql: String): Map[String, String] = settings.filter {
    case (Partitions, _) => Rerun.SeesPartitions.findFirstIn(sql).isDefined
    case (key, _) => !Rerun.PlanOnly.exists(key.startsWith)
  }

  override def toString: String = settings.map { case (key, value) => s"$key=$value" }.mkString(",")
}

object Rerun {
  val AsWritten = Rerun(Map.empty)

  /** Serac chooses partition counts and join orders, as it does for a user's large tables. */
  val DefaultPlanner = Rerun(Map(
    Partitions -> Unset,
    ShortQueries.key -> "true",
    "serac.test.eagerJoinReorder" -> "true",
    "serac.test.eagerTopK" -> "true"))

  private val Threshold = "spark.sql.autoBroadcastJoinThreshold"
  private val PlanOnly = Seq("spark.serac.", "serac.test.", "spark.sql.adaptive.", Threshold)
  private val SeesPartitions = """(?i)(rand|randn|uuid|shuffle|_id)\(|TABLESAMPLE""".r

  def named(name: String): Seq[Rerun] = name match {
    case "ansi" => single("spark.sql.ansi.enabled" -> "false")
    case "aqe" => single("spark.sql.adaptive.enabled" -> "false")
    case "shuffled" => single(Threshold -> "-1")
    case "decide" => single(Threshold -> "1k", BroadcastBytes.key -> "1k")
    case "batches" => single(BatchRows.key -> "3")
    case "spill" =>
      single(SpillThreshold.key -> "1", BatchRows.key -> "3", ShortQueries.key -> "false")
    case "spill-seldom" => single(SpillThreshold.key -> "1", BatchRows.key -> "1000")
    case "scan-switches" =>
      Seq(DirectLocalRead, PagePruning, DictionaryPruning, BloomFilterPruning, LateDecoding)
        .flatMap(switch => single(switch.key -> "false"))
    case "table-switches" =>
      Seq(DenseKeys, PackedKeys, Prefetch, TablePartitioning, PassThrough)
        .flatMap(switch => single(switch.key -> "false"))
    case "plan-switches" =>
      Seq(
        JoinReorder,
        BuildFirst,
        LargeBroadcasts,
        SharedTables,
        RuntimeFilters,
        DirectShuffle,
        TaskSizing)
        .flatMap(switch => single(switch.key -> "false"))
    case settings => single(settings.split(',').toSeq.map(parse): _*)
  }

  private def single(settings: (String, String)*) = Seq(Rerun(settings.toMap))

  private def parse(setting: String) = setting.split("=", 2) match {
    case Array(key, value) => key -> value
    case _ => throw new IllegalArgumentException(s"unknown rerun '$setting'")
  }
}
