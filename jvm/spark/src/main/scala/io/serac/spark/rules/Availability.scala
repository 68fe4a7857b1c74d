package io.serac.spark.rules

import scala.jdk.OptionConverters._
import scala.util.control.NonFatal

import org.apache.spark.SPARK_VERSION

import io.serac.core.Engine
import io.serac.spark.InvalidSettingException

/** Whether the engine can be used in this process at all. */
private object Availability {
  private val SparkVersion = "4.1."

  /** Loads the engine, so it is asked only once there is something to run. */
  lazy val whyNot: Option[String] =
    if (!SPARK_VERSION.startsWith(SparkVersion)) {
      Some(s"this jar is for Spark ${SparkVersion}x, not $SPARK_VERSION")
    } else if (getClass.getResource("/org/apache/iceberg/Table.class") == null) {
      Some("Iceberg, which every native task uses, is not on the class path")
    } else Engine.loadFailure().toScala

  /** Runs a step of planning. Whatever goes wrong in it becomes the reason for a fallback. */
  def attempt[T](step: => Either[String, T]): Either[String, T] =
    try whyNot.toLeft(()).flatMap(_ => step)
    catch {
      case invalid: InvalidSettingException => throw invalid
      case failure @ (NonFatal(_) | _: LinkageError) => Left(s"planning it failed: $failure")
    }
}
