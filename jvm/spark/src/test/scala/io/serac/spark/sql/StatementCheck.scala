package io.serac.spark.sql

import java.util.Locale

import org.apache.spark.sql.SparkSession

import io.serac.spark.support.{Outcome, Plans, TestSession}
import io.serac.spark.support.Checks._

/** The session of each engine. They are one, unless the file has writes. */
final case class Twins(stock: SparkSession, serac: SparkSession)

/** Runs one statement of a SQL file on both engines, and holds it to its directives. */
abstract class StatementCheck(spark: SparkSession, statement: Statement) {
  protected val mode =
    if (statement.has("fallback") || statement.has("mixed")) TestSession.Lenient
    else TestSession.Strict

  def run(rerun: Rerun): Unit

  protected def expectedCondition(rerun: Rerun): Option[String] =
    statement.arguments("error").headOption.flatMap {
      case s"ansi $condition" =>
        val key = "spark.sql.ansi.enabled"
        Option.when(rerun.settings.getOrElse(key, spark.conf.get(key)).toBoolean)(condition)
      case condition => Some(condition)
    }

  protected def checkFailure(condition: String, stock: Outcome, serac: => Outcome): Unit = {
    val failure = failed("stock", stock)
    check(failure.condition.exists(_.startsWith(condition)), s"stock raised ${failure.error}")
    sameError(failure, failed("Serac", serac))
  }

  protected def checkPlan(planText: => String): Unit = {
    lazy val plan = planText
    statement.arguments("plan").foreach(text =>
      check(plan.contains(text), s"the plan lacks $text:\n$plan"))
    statement.arguments("noplan").foreach(text =>
      check(!plan.contains(text), s"the plan has $text:\n$plan"))
    statement.arguments("fallback").foreach { text =>
      val reasons = TestSession.withSettings(spark, mode)(Plans.fallbacks(spark, statement.sql))
      check(
        reasons.exists(_.toLowerCase(Locale.ROOT).contains(text.toLowerCase(Locale.ROOT))),
        s"no fallback reason mentions '$text': ${reasons.mkString("; ")}"
      )
    }
  }
}
