package io.serac.spark.cases

import java.nio.file.{Files, Path}

import scala.jdk.CollectionConverters._
import scala.util.Using

import org.apache.iceberg.BaseMetadataTable
import org.apache.iceberg.spark.source.SparkTable
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec
import org.junit.jupiter.api.{DynamicTest, TestFactory}
import org.junit.jupiter.api.Assertions.{assertEquals, assertFalse}
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable

import io.serac.spark.FallbackException
import io.serac.spark.support.{Checks, Outcome, Plans, TestSession, Writes}

/**
 * Runs the scripts in the folder that SERAC_CASES names, in strict mode. A statement over a
 * metadata table or a collation may fall back, but not in the scan of an Iceberg data table. Any
 * other must write natively.
 *
 * A line is a statement, a comment, or `!` and one of [[TableSteps]]. A line `--> ANSWER` follows a
 * statement with its rows as sorted text, or with `error`.
 */
@EnabledIfEnvironmentVariable(named = "SERAC_CASES", matches = ".+")
class CasesTest {
  private val MayFallBack =
    """(?i)\bt\.(\w*files|partitions|snapshots)\b|COLLATE""".r.unanchored

  @TestFactory
  def cases(): java.util.List[DynamicTest] = {
    val paths =
      Using.resource(Files.list(Path.of(sys.env("SERAC_CASES"))))(_.iterator.asScala.toList)
    val scripts = paths.filter(_.toString.endsWith(".sql")).sorted
    assertFalse(scripts.isEmpty, "SERAC_CASES names a folder without .sql files")
    scripts.map(path => DynamicTest.dynamicTest(path.getFileName.toString, () => run(path))).asJava
  }

  private def run(script: Path): Unit = {
    val spark = TestSession.fresh()
    val lines = Files.readAllLines(script).asScala.map(_.trim.stripSuffix(";"))
      .filter(line => line.nonEmpty && (line.startsWith("-->") || !line.startsWith("--")))
    try {
      lines.zipAll(lines.drop(1), "", "").foreach {
        case (s"-->$_", _) =>
        case (s"!$step", _) => TableSteps.run(spark, step)
        case (sql, s"--> $answer") => check(spark, sql, answer)
        case (sql, _) => execute(spark, sql)
      }
    } finally TestSession.setUp(spark, "DROP TABLE IF EXISTS spark_catalog.default.src")
  }

  private def execute(spark: SparkSession, sql: String): Unit = {
    val inSpark = Writes.capture(spark)(spark.sql(sql).collect()).filterNot(_.isNative)
    if (!MayFallBack.matches(sql)) assertEquals(Nil, inSpark, s"writes that Spark ran for $sql")
  }

  private def check(spark: SparkSession, sql: String, expected: String): Unit = {
    val mode = if (MayFallBack.matches(sql)) TestSession.Lenient else TestSession.Strict
    val outcome = Outcome.of(spark, sql, mode)
    if (expected == "error") {
      val causes = Checks.failed("Serac", outcome).causes
      assertEquals(Nil, causes.filter(_.isInstanceOf[FallbackException]).toList)
      checkScans(
        sql,
        TestSession.withSettings(spark, TestSession.Lenient)(Plans.nodes(spark.sql(sql))))
    } else {
      val answer = Checks.succeeded("Serac", outcome)
      val rows = answer.rows.map(_.toSeq.map(text).mkString(", "))
      assertEquals(expected, rows.sorted.mkString("; "), sql)
      checkScans(sql, answer.nodes)
    }
  }

  private def checkScans(sql: String, nodes: Seq[SparkPlan]): Unit = {
    val inSpark = nodes.collect { case scan: BatchScanExec => scan.table }.collect {
      case table: SparkTable if !table.table.isInstanceOf[BaseMetadataTable] => table.name
    }
    assertEquals(Nil, inSpark, s"tables that Spark scans for $sql")
  }

  private def text(value: Any): String = value match {
    case null => "None"
    case flag: Boolean => flag.toString.capitalize
    case number: Double if number.isWhole => s"${number.toLong}.0"
    case items: collection.Seq[_] => items.map(text).mkString("[", ", ", "]")
    case other => other.toString
  }
}
