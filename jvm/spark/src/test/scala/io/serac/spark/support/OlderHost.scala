package io.serac.spark.support

import org.apache.iceberg.IcebergBuild
import org.apache.spark.SPARK_VERSION

/**
 * The test files are written for the newest Spark and Iceberg. On older ones, what stock itself
 * rejects is skipped, and a fallback is allowed if its reason names the version.
 */
object OlderHost {
  val isRunning: Boolean =
    !SPARK_VERSION.startsWith("4.1.") || !IcebergBuild.version.startsWith("1.12.")

  def excuses(reason: String): Boolean = isRunning && reason.contains("Spark 3.5")

  /** Leaves a line in the log, so that skips can be counted. */
  def skip(what: String): Unit = println(s"Skipped on this host: ${what.linesIterator.next()}")
}
