package io.serac.spark.tpcds

import scala.io.Source
import scala.util.Using

import org.apache.spark.sql.SparkSession

import io.serac.spark.support.{Answer, Checks, Failure, Outcome, TestSession}

/** One of the statements in Spark's test jar, with stock's answer on `reference`. */
final class TpcdsStatement(name: String, reference: TpcdsTables) {
  import TpcdsStatement._

  private val written = Using.resource(Source.fromResource(s"tpcds/$name.sql"))(_.mkString)

  /** Every column is added to a final ORDER BY, so that no tie decides which rows are returned. */
  private lazy val sql = {
    reference.prepare(written)
    val columns = TestSession.withSettings(reference.spark, TestSession.Stock) {
      reference.spark.sql(written).columns.length
    }
    written match {
      case Ordered(query, limit) => s"$query, ${(1 to columns).mkString(", ")} $limit"
      case _ => written
    }
  }

  private lazy val stock: Outcome = run(reference, TestSession.Stock)

  def returnsRows: Boolean = stock match {
    case answer: Answer => answer.rows.nonEmpty
    case _ => false
  }

  /** Checks that the statement runs under strict mode with stock's answer. */
  def check(tables: TpcdsTables): Unit = stock match {
    case failure: Failure =>
      // On tiny tables, q90 divides by a count of no rows.
      Checks.check(failure.condition.contains("DIVIDE_BY_ZERO"), s"stock raised ${failure.error}")
      Checks.sameError(failure, Checks.failed("Serac", run(tables, TestSession.Strict)))
    case answer: Answer =>
      val serac = Checks.succeeded("Serac", run(tables, TestSession.Strict))
      Checks.sameAnswer(sql, answer, serac)
      // Spark drops all operators from an input that proves to have no rows.
      if (returnsRows && serac.named("EmptyRelation").isEmpty) Checks.native(serac)
  }

  private def run(tables: TpcdsTables, settings: Map[String, String]): Outcome = {
    val text = sql
    SparkSession.setActiveSession(tables.spark)
    tables.prepare(text)
    Outcome.of(tables.spark, text, settings)
  }
}

object TpcdsStatement {

  /** An ORDER BY that no parenthesis encloses, and the LIMIT after it. */
  private val Ordered =
    """(?is)(.*ORDER\s+BY(?:[^()]|\([^()]*\))*?)\s*((?:LIMIT\s+\d+)?)\s*""".r

  val Names: Seq[String] = (1 to 99).flatMap {
    case number @ (14 | 23 | 24 | 39) => Seq(s"q${number}a", s"q${number}b")
    case number => Seq(s"q$number")
  }
}
