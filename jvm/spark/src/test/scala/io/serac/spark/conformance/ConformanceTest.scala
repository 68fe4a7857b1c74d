package io.serac.spark.conformance

import java.nio.file.{Files, Path}

import scala.collection.compat._
import scala.jdk.CollectionConverters._

import org.junit.jupiter.api.Assertions.{assertEquals, assertTrue}
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.condition.EnabledIfSystemProperty

import io.serac.spark.support.TestSession

/** Runs Spark's golden files from the folder that `serac.golden` names: `make conformance`. */
@EnabledIfSystemProperty(named = "serac.golden", matches = ".+")
class ConformanceTest {
  private val folder = Path.of(sys.props("serac.golden"))
  private val filter = sys.props.get("serac.goldenFiles").filter(_.nonEmpty)
  private val explained =
    Files.readAllLines(TestSession.Root.resolve("tests/conformance/mismatches.txt")).asScala
      .filterNot(_.startsWith("#")).flatMap(_.split(' ')).toSet

  @Test
  def everyMismatchIsExplained(): Unit = {
    val sessions = new GoldenSession(folder)
    val files = GoldenFile.all(folder).filter(file => filter.forall(file.name.matches))
    val verdicts = files.flatMap { file =>
      println(s"${java.time.LocalTime.now.withNano(0)} ${file.name}")
      sessions.run(file) { spark =>
        file.statements.map { statement =>
          val place = s"${file.name}:${statement.number}"
          val verdict = Verdict.of(spark, statement)
          verdict.difference.foreach(text => println(s"MISMATCH $place\n${statement.sql}\n$text"))
          place -> verdict
        }
      }
    }
    val mismatches = verdicts.collect { case (place, Verdict(_, Some(_), _, _)) => place }
    val queries = verdicts.map(_._2).filter(_.returnsRows)
    val native = queries.count(_.fallback.isEmpty)
    val causes = queries.flatMap(_.fallback).groupMapReduce(identity)(_ => 1)(_ + _)
    causes.toSeq.sortBy(-_._2).take(60).foreach { case (cause, count) => println(s"$count $cause") }
    val golden = verdicts.count(_._2.golden)
    println(
      s"${verdicts.size} statements in ${files.size} files: $golden give the file's answer, " +
        s"${verdicts.size - golden - mismatches.size} give stock's under the same settings, " +
        s"${mismatches.size} differ.\n${queries.size} queries return rows, $native of them natively.")
    assertEquals(Nil, mismatches.filterNot(explained).toList)
    assertTrue(filter.nonEmpty || native >= 0.6 * queries.size, "under 60% ran natively")
  }
}
