package io.serac.spark.tpcds

import scala.io.Source
import scala.util.Using

import org.apache.spark.sql.SparkSession

import io.serac.spark.support.{Answer, Checks, Outcome, TestSession}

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

  lazy val stock: Answer = run("stock", reference, TestSession.Stock)

  /** Checks that the statement runs under strict mode with stock's answer, and returns Serac's. */
  def check(tables: TpcdsTables): Answer = {
    val serac = run("Serac", tables, TestSession.Strict)
    Checks.sameAnswer(sql, stock, serac)
    // Spark drops all operators from a plan that proves to have no rows.
    if (stock.rows.nonEmpty) Checks.native(serac)
    serac
  }

  private def run(engine: String, tables: TpcdsTables, settings: Map[String, String]): Answer = {
    val text = sql
    SparkSession.setActiveSession(tables.spark)
    tables.prepare(text)
    Checks.succeeded(engine, Outcome.of(tables.spark, text, settings))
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
