package io.serac.spark.sql

import java.util.Locale

import scala.collection.compat._

import org.apache.spark.sql.SparkSession

import io.serac.spark.support.Checks._
import io.serac.spark.support.{Failure, OlderHost, Outcome, Plans, TestSession}

/** The session of each engine. They are one, unless the file has writes. */
final case class Twins(stock: SparkSession, serac: SparkSession)

/** Runs one statement of a SQL file on both engines, and holds it to its directives. */
abstract class StatementCheck(spark: SparkSession, statement: Statement) {
  protected val mode =
    if (statement.has("fallback") || statement.has("mixed")) TestSession.Lenient
    else TestSession.Strict

  protected var fellBack = false

  def run(rerun: Rerun): Unit

  /** An older host has other names for errors, and raises them for what it lacks. */
  protected def expectedCondition(rerun: Rerun, stock: Outcome): Option[String] = stock match {
    case failure: Failure if OlderHost.isRunning =>
      if (writtenCondition(rerun).isEmpty) OlderHost.skip(s"${failure.error}")
      Some("")
    case _ => writtenCondition(rerun).filter(_ => !OlderHost.isRunning)
  }

  private def writtenCondition(rerun: Rerun): Option[String] =
    statement.arguments("error").headOption.flatMap {
      case ansi if ansi.startsWith("ansi ") =>
        val key = "spark.sql.ansi.enabled"
        Option.when(rerun.settings.getOrElse(
          key,
          spark.conf.get(key)).toBoolean)(ansi.stripPrefix("ansi "))
      case condition => Some(condition)
    }

  /** Runs it on Serac, leniently if this host is known to make it fall back. */
  protected def onSerac(rerun: Rerun): Outcome = {
    val outcome = Outcome.of(spark, statement.sql, mode ++ rerun.settings)
    fellBack = OlderHost.excuses(outcome)
    if (fellBack) Outcome.of(spark, statement.sql, TestSession.Lenient ++ rerun.settings)
    else outcome
  }

  protected def checkFailure(condition: String, stock: Outcome, serac: => Outcome): Unit = {
    val failure = failed("stock", stock)
    check(failure.condition.mkString.startsWith(condition), s"stock raised ${failure.error}")
    sameError(failure, failed("Serac", serac))
  }

  private def holdsPlan = !fellBack && !(statement.has("newest") && OlderHost.isRunning)

  protected def checkPlan(planText: => String): Unit = if (holdsPlan) {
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
