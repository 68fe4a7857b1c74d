package io.serac.spark.fuzz

import scala.jdk.CollectionConverters._
import scala.util.{Random, Try}

import org.apache.spark.sql.catalyst.{CatalystTypeConverters, InternalRow}
import org.apache.spark.sql.Row
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.{IntegerType, StructField, StructType}
import org.junit.jupiter.api.Assertions.assertTrue
import org.junit.jupiter.api.Test

import io.serac.spark.expressions.{Columns, Functions, TrialCheck}
import io.serac.spark.support.{Answer, Checks, Failure, Outcome, TestSession}

/**
 * Compares random expressions and queries over awkward values with stock. SERAC_FUZZ=N, or the
 * system property serac.fuzz, makes the run N times as long.
 */
class FuzzTest {
  private val length =
    sys.props.get("serac.fuzz").orElse(sys.env.get("SERAC_FUZZ")).fold(1)(_.toInt)
  private val spark = TestSession.fresh()
  // Stock's substring reads past the end of a string that ends within a character.
  private val columns = Columns.standard(spark, _.replace("X'E282'", "X'E28261'"))
  private val grammar = new Grammar(columns)
  private val Zones = Seq("UTC", "America/Los_Angeles", "America/Sao_Paulo", "Asia/Kathmandu")

  /** Runs a check for each seed. It says whether it compared anything, which most must. */
  private def forSeeds(count: Int)(check: (Random, Map[String, String]) => Boolean): Unit = {
    val outcomes = (1 to count * length).map { seed =>
      val random = new Random(seed * 7919L)
      val settings = Map(
        "spark.sql.ansi.enabled" -> (seed % 2 == 0).toString,
        "spark.sql.session.timeZone" -> Zones(random.nextInt(Zones.size)))
      seed -> Try(TestSession.withSettings(spark, settings)(check(random, settings)))
    }
    val faults = outcomes.flatMap { case (seed, outcome) =>
      outcome.failed.toOption.map(error => s"seed $seed: $error")
    }
    assertTrue(faults.isEmpty, () => faults.take(12).mkString(s"${faults.size} faults\n", "\n", ""))
    assertTrue(outcomes.count(_._2.get) > 0.7 * outcomes.size, "too few cases were compared")
  }

  @Test
  def expressions(): Unit = forSeeds(300) { (random, settings) =>
    val sql = grammar.expression(random, grammar.kinds(random.nextInt(grammar.kinds.size)), 3)
    // Folding a constant part can fail, and then there is nothing to run.
    Try(columns.trial(sql, mostRows = 150)).toOption.exists { trial =>
      val differences = TrialCheck.differences(trial).take(2)
      Checks.check(differences.isEmpty, (s"$sql with $settings" +: differences).mkString("\n  "))
      Functions.hostReasons(trial.expression, SQLConf.get).isEmpty
    }
  }

  @Test
  def queries(): Unit = {
    createTable()
    forSeeds(24) { (random, settings) =>
      val sql = new Queries(grammar, random).next(settings("spark.sql.ansi.enabled").toBoolean)
      val batches = "spark.serac.batchRows" -> (1 + random.nextInt(200)).toString
      def serac = Outcome.of(spark, sql, TestSession.Lenient + batches)
      try Outcome.of(spark, sql, TestSession.Stock) match {
          case stock: Failure =>
            Checks.sameError(stock, Checks.failed("Serac", serac))
            !stock.error.isInstanceOf[org.apache.spark.sql.AnalysisException]
          case stock: Answer =>
            val answer = Checks.succeeded("Serac", serac)
            Checks.sameAnswer(sql, stock, answer)
            answer.nativeNodes.nonEmpty
        }
      catch {
        case error: AssertionError =>
          throw new AssertionError(s"$sql with $settings\n${error.getMessage}", error)
      }
    }
  }

  /** One file, so that both engines meet failing rows in one order. */
  private def createTable(): Unit = {
    val random = new Random(1)
    val stored = (grammar.kinds :+ "n").flatMap(name =>
      Seq(name, s"${name}2").map(_ -> columns.byName(name)))
    val fields = stored.map { case (name, column) => StructField(name, column.dataType) }
    val schema = StructType(StructField("id", IntegerType) +: fields)
    val toRow = CatalystTypeConverters.createToScalaConverter(schema)
    val rows = (1 to 300).map { id =>
      val values = stored.map { case (_, column) =>
        column.values(random.nextInt(column.values.size))
      }
      toRow(InternalRow.fromSeq(id +: values)).asInstanceOf[Row]
    }
    spark.createDataFrame(rows.asJava, schema).coalesce(1).createOrReplaceTempView("drawn")
    // Rows hold Java's strings, so invalid UTF-8 is put back.
    val damaged = schema.fieldNames.map {
      case name @ ("s" | "s2") => s"replace($name, '\uFFFD', string(X'FF')) $name"
      case name => name
    }
    TestSession.setUp(
      spark,
      s"CREATE TABLE t USING iceberg AS SELECT ${damaged.mkString(", ")} FROM drawn")
  }
}
