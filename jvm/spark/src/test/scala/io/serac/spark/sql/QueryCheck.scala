package io.serac.spark.sql

import java.util.Locale

import scala.collection.mutable

import org.apache.spark.sql.SparkSession

import io.serac.spark.support.{Answer, Outcome, Plans, TestSession}
import io.serac.spark.support.Checks._

/** Runs one query of a SQL file on both engines, and holds it to its directives. */
final class QueryCheck(spark: SparkSession, query: Statement) {
  private val stockOutcomes = mutable.Map.empty[Map[String, String], Outcome]
  private val mode =
    if (query.has("fallback") || query.has("mixed")) TestSession.Lenient else TestSession.Strict

  def run(rerun: Rerun): Unit = {
    val stock = stockOutcomes.getOrElseUpdate(
      rerun.semantic,
      Outcome.of(spark, query.sql, TestSession.Stock ++ rerun.semantic))
    def serac = Outcome.of(spark, query.sql, mode ++ rerun.settings)
    expectedCondition(rerun) match {
      case Some(condition) =>
        val failure = failed("stock", stock)
        check(failure.condition.exists(_.startsWith(condition)), s"stock raised ${failure.error}")
        sameError(failure, failed("Serac", serac))
      case None =>
        val (expected, actual) = (succeeded("stock", stock), succeeded("Serac", serac))
        sameAnswer(query.sql, expected, actual)
        if (!query.has("anyplan") && (query.has("mixed") || !query.has("fallback"))) {
          native(actual)
        }
        if (rerun == Rerun.AsWritten) {
          checkPlan(actual)
        }
    }
  }

  private def expectedCondition(rerun: Rerun): Option[String] =
    query.arguments("error").headOption.flatMap {
      case s"ansi $condition" =>
        val key = "spark.sql.ansi.enabled"
        Option.when(rerun.settings.getOrElse(key, spark.conf.get(key)).toBoolean)(condition)
      case condition => Some(condition)
    }

  private def checkPlan(serac: Answer): Unit = {
    lazy val plan = serac.planText
    query.arguments("plan").foreach(text =>
      check(plan.contains(text), s"the plan lacks $text:\n$plan"))
    query.arguments("noplan").foreach(text =>
      check(!plan.contains(text), s"the plan has $text:\n$plan"))
    query.arguments("fallback").foreach { text =>
      val reasons = TestSession.withSettings(spark, mode)(Plans.fallbacks(spark, query.sql))
      check(
        reasons.exists(_.toLowerCase(Locale.ROOT).contains(text.toLowerCase(Locale.ROOT))),
        s"no fallback reason mentions '$text': ${reasons.mkString("; ")}"
      )
    }
  }
}
