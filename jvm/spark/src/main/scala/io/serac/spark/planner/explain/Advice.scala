package io.serac.spark.planner.explain

import java.util.concurrent.ConcurrentHashMap

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.plans.logical._
import org.apache.spark.sql.execution.{SparkPlan, SparkStrategy}
import org.apache.spark.sql.serac.{Replanning, Version}

import io.serac.spark.{Settings, Trial}
import io.serac.spark.planner.Availability
import io.serac.spark.planner.adapt.MarkAnyOrder

/** Plans nothing. It warns of misspelt settings, and in explain mode logs what would be native. */
final class Advice(session: SparkSession) extends SparkStrategy {
  override def apply(plan: LogicalPlan): Seq[SparkPlan] = {
    plan match {
      case ReturnAnswer(query) if !Trial.isRunning =>
        val conf = session.sessionState.conf
        Misspellings.in(conf).filter(Advice.warned.add).foreach(logWarning(_))
        if (Settings.Enabled(conf) && Settings.Explains(conf)) {
          AnalyzedPlans.take(query).filter(_ => doesWork(query)).foreach(explain(_, query))
        }
      case _ =>
    }
    Nil
  }

  private def doesWork(query: LogicalPlan): Boolean = query match {
    case _: CommandResult => false
    case _: Command => query.children.nonEmpty
    case _ => true
  }

  /**
   * Takes the whole way of a real query, through the optimizer and adaptive execution's first plan.
   * A stream's own planner would write to its checkpoint, so only the physical plan is made again.
   */
  private def explain(analyzed: LogicalPlan, optimized: LogicalPlan): Unit = {
    val advice = Availability.attempt(Trial {
      val plan =
        if (optimized.isStreaming) Version.physicalPlan(session, MarkAnyOrder(optimized.clone()))
        else Replanning(session, analyzed)
      Right(s"Serac would run this plan:\n${plan.treeString}")
    })
    logWarning(advice.fold(reason => s"Serac would not run this query: $reason", identity))
  }
}

private object Advice {
  private val warned = ConcurrentHashMap.newKeySet[String]()
}
