package io.serac.spark.expressions

import java.nio.file.{Files, Path}

import scala.collection.compat._
import scala.collection.mutable
import scala.jdk.CollectionConverters._
import scala.util.{Failure, Try, Using}

import org.apache.spark.sql.AnalysisException
import org.apache.spark.sql.catalyst.expressions.BindReferences.bindReference
import org.apache.spark.sql.internal.SQLConf
import org.junit.jupiter.api.Assertions.{assertFalse, assertTrue}
import org.junit.jupiter.api.{DynamicTest, TestFactory}

import io.serac.spark.support.{OlderHost, TestSession}

/** Runs the files under tests/expressions, whose README gives the format. */
class ExpressionFilesTest {
  private val Assignment = "SET (.*?)=(.*)".r
  private lazy val spark = TestSession.fresh()
  private lazy val standard = Columns.standard(spark)

  @TestFactory
  def files(): java.util.List[DynamicTest] = {
    val filter = sys.props.get("serac.expressions").orElse(sys.env.get("SERAC_EXPRESSIONS"))
    val paths = Using.resource(Files.walk(Columns.Folder))(_.iterator.asScala.toList).sorted
      .map(path => Columns.Folder.relativize(path).toString -> path)
      .filter { case (name, _) =>
        name.endsWith(".txt") && filter.forall(_.split(',').exists(name.contains))
      }
    assertFalse(paths.isEmpty, s"no file matches $filter")
    paths.map { case (name, path) => DynamicTest.dynamicTest(name, () => run(name, path)) }.asJava
  }

  private def run(name: String, path: Path): Unit = {
    var columns = standard
    var allNative = false
    val settings = mutable.LinkedHashMap("spark.sql.ansi.enabled" -> Seq("true", "false"))
    val faults = mutable.Buffer.empty[String]
    Files.readAllLines(path).asScala.zipWithIndex.foreach {
      case ("-- @native", _) => allNative = !OlderHost.hasOlderSpark
      case (line, _) if line.isEmpty || line.startsWith("--") =>
      case (line, _) if line.startsWith("LET ") =>
        columns = columns.define(line.stripPrefix("LET "))
      case (Assignment(key, values), _) => settings(key) = values.split(',').toSeq
      case (line, index) =>
        val variants = settings.foldLeft(Seq(Map.empty[String, String])) {
          case (all, (key, values)) => all.flatMap(some => values.map(some.updated(key, _)))
        }
        faults ++= variants.iterator.flatMap { variant =>
          val found = TestSession.withSettings(spark, variant)(Try(check(columns, line, allNative)))
            .fold(error => Seq(s"$error at ${error.getStackTrace.headOption.mkString}"), identity)
          Option.when(found.nonEmpty) {
            (s"$name:${index + 1}: $line with ${variant.values.mkString(", ")}" +: found)
              .mkString("\n  ")
          }
        }.nextOption()
    }
    assertTrue(faults.isEmpty, () => faults.mkString("\n", "\n", ""))
  }

  private def check(columns: Columns, line: String, allNative: Boolean): Seq[String] =
    Try(columns.trial(line.stripPrefix("HOST "))) match {
      case Failure(lack: AnalysisException) if OlderHost.isRunning =>
        OlderHost.skip(s"$lack")
        Nil
      case trial => check(trial.get, line, allNative)
    }

  private def check(trial: Trial, line: String, allNative: Boolean): Seq[String] = {
    (Functions.hostReasons(trial.expression, SQLConf.get), line.startsWith("HOST ")) match {
      case (reasons, _) if reasons.exists(OlderHost.excuses) => TrialCheck.differences(trial)
      case (Seq(), true) => Seq("the engine computes all of it")
      case (reasons @ Seq(_, _*), false) => reasons
      case (_, true) if OlderHost.hasOlderSpark && !isAccepted(trial) => // its operator falls back
        OlderHost.skip(line)
        Nil
      case _ =>
        TrialCheck.differences(trial) ++
          (if (allNative) TrialCheck.deferredRows(trial) else Nil)
    }
  }

  private def isAccepted(trial: Trial): Boolean =
    ExpressionSerializer.accepts(Seq(bindReference(trial.expression, trial.input)), SQLConf.get)
}
