package io.serac.spark.source.files

import scala.jdk.CollectionConverters._
import scala.util.Try

import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.datasources.DataSource

import io.serac.proto

/**
 * Makes Spark's inference of a schema quick. Spark folds every line of a text scan into the types
 * so far, in a closure that no rule can replace. So the engine thins that scan to the lines that
 * may change the types, and Spark infers from those what it would have from all.
 *
 * The scan has the reader's options, but only the call stack says what it is for. Were Spark to
 * rename these methods, it would get every line.
 */
private object Inference {

  /** Replaces the parser of a text scan, or leaves it. It may throw to leave it, too. */
  private type Thinning = (Reading, proto.LineFiles.Builder) => Unit

  private val Sources = "org.apache.spark.sql.execution.datasources"

  private val bySource = Map[String, Thinning](
    s"$Sources.csv.TextInputCSVDataSource$$" -> CsvInference.thin,
    s"$Sources.json.TextInputJsonDataSource$$" -> JsonFormat.thin
  )

  def isUnderWay(node: FileSourceScanExec): Boolean = thinning(node).isDefined

  /** A rehearsal would use up the lines that matter, and a sample must be drawn from all. */
  def thin(reading: Reading, message: proto.LineFiles.Builder): Unit = {
    val isSampled = reading.node.relation.options.exists { case (name, ratio) =>
      name.equalsIgnoreCase("samplingRatio") && Try(ratio.toDouble).getOrElse(0.0) < 1
    }
    if (!isSampled && !reading.ignoresCorruptFiles) {
      thinning(reading.node).foreach(thin => Try(thin(reading, message)))
    }
  }

  /** Called from elsewhere, `inferFromDataset` reads strings that a user has made. */
  private def thinning(node: FileSourceScanExec): Option[Thinning] =
    if (!node.relation.options.contains(DataSource.GLOB_PATHS_KEY) || node.requiredSchema.size != 1)
      None
    else {
      StackWalker.getInstance.walk[Option[Thinning]] { frames =>
        frames.iterator.asScala.filter(frame => bySource.contains(frame.getClassName))
          .filter(_.getMethodName.startsWith("infer")).take(2).toList match {
          case List(inner, outer)
              if inner.getMethodName == "inferFromDataset" && outer.getMethodName == "infer" =>
            bySource.get(inner.getClassName)
          case _ => None
        }
      }
    }
}
