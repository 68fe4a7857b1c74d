package io.serac.spark.planner.explain

import java.util.concurrent.ConcurrentHashMap

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.plans.logical.{Command, LogicalPlan, ReturnAnswer}
import org.apache.spark.sql.execution.{SparkPlan, SparkStrategy}
import org.apache.spark.sql.execution.adaptive.LogicalQueryStage
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.serac.Version
import org.apache.spark.unsafe.types.UTF8String

import io.serac.spark.{Settings, Trial}
import io.serac.spark.planner.Availability
import io.serac.spark.planner.adapt.{MarkAnyOrder, NameMergeRowIds, RemoveMarkers}

/** Plans nothing. It warns of misspelt settings, and in explain mode logs what would be native. */
final class Advice(session: SparkSession) extends SparkStrategy {
  override def apply(plan: LogicalPlan): Seq[SparkPlan] = {
    plan match {
      case ReturnAnswer(query) if !Trial.isRunning =>
        val conf = session.sessionState.conf
        warnOfMisspellings(conf)
        if (Settings.Enabled(conf) && Settings.Explains(conf) && isNewQuery(query)) explain(query)
      case _ =>
    }
    Nil
  }

  private def warnOfMisspellings(conf: SQLConf): Unit = for {
    key <- conf.getAllConfs.keys
    if key.startsWith(Settings.Prefix) && !key.startsWith(Settings.TestPrefix) &&
      !Settings.all.exists(_.key == key) && Advice.warned.add(key)
  } {
    val written = UTF8String.fromString(key)
    val (nearest, edits) = Settings.all
      .map(known => known.key -> UTF8String.fromString(known.key).levenshteinDistance(written))
      .minBy(_._2)
    val hint = if (edits <= Advice.MostTypos) s" Did you mean $nearest?" else ""
    logWarning(s"Serac has no setting $key, so it is ignored.$hint")
  }

  private def isNewQuery(query: LogicalPlan): Boolean =
    !query.exists(_.isInstanceOf[LogicalQueryStage]) &&
      !(query.isInstanceOf[Command] && query.children.isEmpty)

  /** Only the physical plan is made again. Optimizing again would disturb a row-level command. */
  private def explain(query: LogicalPlan): Unit = {
    val advice = Availability.attempt(Trial {
      val plan = Version.physicalPlan(session, MarkAnyOrder(NameMergeRowIds(query.clone())))
      val notes = Fallbacks.of(plan).map(reason => s"Serac fallback: $reason\n").mkString
      Right(s"Serac would run this plan:\n${RemoveMarkers(plan).treeString}$notes")
    })
    logWarning(advice.fold(reason => s"Serac would not run this query: $reason", identity))
  }
}

private object Advice {
  private val MostTypos = 4

  private val warned = ConcurrentHashMap.newKeySet[String]()
}
