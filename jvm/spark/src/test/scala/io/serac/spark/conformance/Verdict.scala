package io.serac.spark.conformance

import scala.collection.compat._
import scala.util.Try

import org.apache.spark.SparkThrowable
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.plans.logical._
import org.apache.spark.sql.execution.{HiveResult, SQLExecution}

import io.serac.spark.FallbackException
import io.serac.spark.support.{Failure, Plans, TestSession}

/**
 * How one statement fared. `golden` says that it gave the file's answer; if it did not,
 * `difference` compares it with stock under the same settings.
 */
final case class Verdict(
    golden: Boolean,
    difference: Option[String],
    returnsRows: Boolean,
    fallback: Option[String])

object Verdict {
  private final case class Run(printed: Printed, isNative: Boolean, refusal: Option[String])

  def of(spark: SparkSession, statement: GoldenStatement): Verdict = {
    val isQuery = Try(spark.sessionState.sqlParser.parsePlan(statement.sql)).toOption.exists {
      !_.exists {
        case _: Command | _: ParsedStatement | _: CompoundBody => true
        case node => node.nodeName.contains("ExecuteImmediate") ||
          node.nodeName.contains("WithUnres")
      }
    }
    def attempt(settings: Map[String, String]) = run(spark, statement.sql, settings, isQuery)
    val first = attempt(if (isQuery) TestSession.Strict else TestSession.Lenient)
    val serac = if (first.refusal.isEmpty) first.printed else attempt(TestSession.Lenient).printed
    val expected = statement.expected
    // A command's output holds paths, times and plans, so only its success counts.
    val golden = if (isQuery || serac.failed) serac == expected else !expected.failed
    val difference = Option.unless(golden)(attempt(TestSession.Stock).printed)
      .filterNot(stock => alike(stock, serac) || !isQuery && !serac.failed)
      .map(stock => s"  stock: $stock\n  Serac: $serac")
    val fallback = first.refusal.orElse(Option.unless(first.isNative)("no operator is left to run"))
    Verdict(golden, difference, isQuery && !serac.failed && serac.text.nonEmpty, fallback)
  }

  private def run(
      spark: SparkSession,
      sql: String,
      settings: Map[String, String],
      isQuery: Boolean) =
    TestSession.withSettings(spark, settings) {
      try {
        val query = spark.sql(sql)
        val execution = query.queryExecution
        val lines =
          if (!isQuery) query.collect().toSeq.map(_.toString)
          else SQLExecution.withNewExecutionId(execution) {
            HiveResult.hiveResultString(execution.executedPlan)
          }
        val text = (if (isSorted(execution.analyzed)) lines else lines.sorted).mkString("\n")
        val isNative = Plans.nodes(query).exists(_.nodeName.startsWith("Serac"))
        Run(Printed(query.schema.catalogString, text.stripTrailing, failed = false), isNative, None)
      } catch {
        case error @ (_: Exception | _: AssertionError | _: StackOverflowError) =>
          val causes = Failure(error).causes
          val name = causes.collectFirst {
            case known: SparkThrowable if known.getCondition != null => known.getCondition
          }.getOrElse(causes.last.getClass.getName)
          val refusal = causes.collectFirst { case refused: FallbackException =>
            refused.getMessage
          }
          Run(Printed("", name, failed = true), isNative = false, refusal)
      }
    }

  private def isSorted(plan: LogicalPlan): Boolean = plan match {
    case _: Join | _: Aggregate | _: Generate | _: Sample | _: Distinct => false
    case sort: Sort if sort.global => true
    case _ => plan.children.exists(isSorted)
  }

  /** Equal, but for floating-point numbers within 1e-9. */
  private def alike(stock: Printed, serac: Printed): Boolean = {
    def cells(printed: Printed) = printed.text.split("[\t\n]", -1).toSeq
    stock == serac ||
    stock.schema == serac.schema && stock.schema.contains("double") &&
    cells(stock).corresponds(cells(serac)) { (one, other) =>
      one == other || one.contains('.') && one.toDoubleOption.zip(other.toDoubleOption).exists {
        case (left, right) => math.abs(left - right) < 1e-9 * math.abs(left)
      }
    }
  }
}
