package io.serac.spark.planner

import scala.jdk.OptionConverters._
import scala.util.control.NonFatal

import org.slf4j.LoggerFactory

import io.serac.core.Engine
import io.serac.spark.{ExecutorReports, InvalidSettingException}

/** Whether the engine can be used at all, by the driver and by every executor. */
private[planner] object Availability {

  def whyNot: Option[String] = whyNotHere.orElse(ExecutorReports.current.failure)

  private lazy val whyNotHere: Option[String] = {
    val reason = Engine.loadFailure().toScala
    reason.foreach(cause => LoggerFactory.getLogger(getClass).warn(s"Serac is off: $cause"))
    reason
  }

  /** Runs a step of planning. Whatever goes wrong in it becomes the reason for a fallback. */
  def attempt[T](step: => Either[String, T]): Either[String, T] =
    try whyNot.toLeft(()).flatMap(_ => step)
    catch {
      case invalid: InvalidSettingException => throw invalid
      case failure @ (NonFatal(_) | _: LinkageError) => Left(s"planning it failed: $failure")
    }
}
