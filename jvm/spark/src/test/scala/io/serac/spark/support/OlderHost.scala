package io.serac.spark.support

import org.apache.iceberg.IcebergBuild
import org.apache.spark.SPARK_VERSION

import io.serac.spark.FallbackException

/**
 * The test files are written for the newest Spark and Iceberg. On older ones, what stock itself
 * rejects is skipped, and a fallback is allowed if its reason names the version.
 */
object OlderHost {
  val hasOlderSpark: Boolean = !SPARK_VERSION.startsWith("4.1.")

  val isRunning: Boolean = hasOlderSpark || !IcebergBuild.version.startsWith("1.12.")

  val hasOldestIceberg: Boolean = IcebergBuild.version.startsWith("1.8.")

  /** The latest format of tables that it has all of. */
  val formatVersion: Int = if (hasOldestIceberg) 2 else 3

  def excuses(reason: String): Boolean =
    isRunning &&
      Seq("Spark 3.5", "Spark 4.0", s"Iceberg ${IcebergBuild.version}").exists(reason.contains)

  def excuses(outcome: Outcome): Boolean = outcome match {
    case failure: Failure => failure.causes.exists {
        case refusal: FallbackException => refusal.reasons.exists(excuses)
        case _ => false
      }
    case _ => false
  }

  /** Leaves a line in the log, so that skips can be counted. */
  def skip(what: String): Unit = println(s"Skipped on this host: ${what.linesIterator.next()}")
}
