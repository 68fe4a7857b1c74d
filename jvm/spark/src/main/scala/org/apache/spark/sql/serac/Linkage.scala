package org.apache.spark.sql.serac

import java.lang.reflect.Modifier

import org.apache.spark.shuffle.ShuffleWriteProcessor
import org.apache.spark.sql.SparkSessionExtensions
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec

import io.serac.spark.nodes.{ExplainNotesExec, SeracScanExec}

/**
 * Checks this build of Spark for what would otherwise fail in the middle of a query. A member that
 * only planning uses needs no check, since its absence is a fallback.
 */
object Linkage {
  private def called: Seq[(Class[_], String)] = Seq(
    classOf[SparkSessionExtensions] -> "injectQueryPostPlannerStrategyRule",
    classOf[AdaptiveSparkPlanExec] -> "finalPhysicalPlan")

  /** Serac's classes that Spark calls while a query runs. */
  private def implementing: Seq[Class[_]] = Seq(
    classOf[SeracExchangeExec],
    classOf[SeracBroadcastExchangeExec],
    classOf[SeracScanExec],
    classOf[ExplainNotesExec])

  def whyNot: Option[String] =
    try Seq(missing, unimplemented, bypassed).flatten.headOption.map("this build of Spark " + _)
    catch { case failure: LinkageError => Some(s"this build of Spark does not link: $failure") }

  private def missing = called.collect {
    case (owner, name) if !owner.getMethods.exists(_.getName == name) =>
      s"lacks ${owner.getSimpleName}.$name"
  }

  private def unimplemented = implementing.flatMap(_.getMethods).collect {
    case method if Modifier.isAbstract(method.getModifiers) => s"also needs $method"
  }

  private def bypassed = classOf[DirectShuffleWriter].getMethods.toSeq.collect {
    case method
        if method.getName == "write" &&
          method.getDeclaringClass == classOf[ShuffleWriteProcessor] =>
      s"writes shuffles through $method"
  }
}
