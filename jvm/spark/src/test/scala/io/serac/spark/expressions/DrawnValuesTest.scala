package io.serac.spark.expressions

import java.time.{Instant, ZoneId}

import scala.jdk.CollectionConverters._
import scala.util.{Random, Try, Using}

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.DateTimeConstants.MICROS_PER_SECOND
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String
import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test

import io.serac.spark.support.TestSession

/** Numbers and times against Spark, on seeded values that no list could cover. */
class DrawnValuesTest {
  private val spark = TestSession.fresh()
  private val random = new Random(1)

  /** The system property draws that many times as much, for a longer run by hand. */
  private val scale: Int = Integer.getInteger("serac.draws", 1)

  private def trial(sql: String, dataType: DataType, values: Seq[Any]): Trial =
    Columns(spark, Map("x" -> Column(dataType, values.toVector))).trial(sql, values.size)

  private def check(trial: Trial): Unit = {
    assertEquals(Nil, Functions.hostReasons(trial.expression, SQLConf.get))
    assertEquals("", TrialCheck.differences(trial).mkString("\n"), trial.expression.sql)
  }

  private def between(least: Int, end: Int): Int = least + random.nextInt(end - least)

  private def reals: Seq[Double] = Seq.fill(500 * scale) {
    Seq(
      java.lang.Double.longBitsToDouble(random.nextLong()),
      Math.scalb(1.0, between(-1074, 1024)),
      Math.scalb(random.nextGaussian(), between(-60, 100)),
      Math.scalb(random.nextGaussian(), between(-2, 10)),
      between(-2, 3) + Math.scalb(random.nextGaussian(), -between(18, 40)),
      s"${random.nextInt(10000)}e${between(-30, 30)}".toDouble
    )
  }.flatten

  @Test
  def realsArePrintedAndRoundedAsJavaDoes(): Unit = check(
    trial(
      "struct(string(x), string(float(x)), double(string(x)), float(string(x)), round(x, 3), " +
        "bround(x, -2), round(x, 17), round(float(x), 4), try_cast(x AS DECIMAL(38, 12)))",
      DoubleType,
      reals
    ))

  @Test
  def realsAreFormattedAsJavaDoes(): Unit = {
    val ties =
      Seq.fill(1000 * scale)(s"${random.nextInt(1000) * 10 + 5}e${between(-6, 2)}".toDouble)
    val numbers = Seq(0, 2, 3, 9).map(places => s"format_number(x, $places)").mkString(", ")
    val sql = s"struct($numbers, format_number(x, '#.#%'), printf('%.2f %<,.11f %<.3e', x))"
    check(trial(sql, DoubleType, reals ++ ties))
  }

  @Test
  def mathsAgreesToTheLastBit(): Unit = {
    val functions =
      "exp expm1 ln log2 log10 log1p sinh cosh tanh atanh sin tan asin cbrt".split(' ')
    check(trial(
      functions.map(name => s"$name(x)").mkString("struct(", ",", ")"),
      DoubleType,
      reals))
    check(trial("struct(pow(x, x2), pow(abs(x), x2), pow(x, rint(x2)))", DoubleType, reals))
  }

  @Test
  def zonesAgreeAroundTheirTransitions(): Unit =
    random.shuffle(ZoneId.getAvailableZoneIds.asScala.toSeq.sorted).take(6 * scale).foreach {
      name =>
        val rules = ZoneId.of(name).getRules
        val later = Seq(2050L, 2101L, 9000L).flatMap { year =>
          val start = Instant.ofEpochSecond((year - 1970) * 31556952L)
          Option(rules.nextTransition(start)) ++ Option(rules.previousTransition(start))
        }
        val seconds = for {
          transition <- rules.getTransitions.asScala.toSeq ++ later
          offset <- Seq(transition.getOffsetBefore, transition.getOffsetAfter)
          shift <- Seq(0, offset.getTotalSeconds)
          nudge <- Seq(-1, 0)
        } yield transition.toEpochSecond + shift + nudge
        val sql = s"struct(from_utc_timestamp(x, '$name'), to_utc_timestamp(x, '$name'))"
        check(trial(sql, TimestampType, (0L +: seconds).map(_ * MICROS_PER_SECOND)))
    }

  private def damaged(text: String): UTF8String = {
    val alphabet = "0123456789012 -+:.TZeE\tx"
    UTF8String.fromString((0 until random.nextInt(3)).foldLeft(text) { (damaged, _) =>
      val inserted = Seq.fill(random.nextInt(2))(alphabet(random.nextInt(alphabet.length)))
      damaged.patch(random.nextInt(damaged.length + 1), inserted, random.nextInt(3))
    })
  }

  /** Each text is a batch, so that one that is left to Spark takes no others with it. */
  @Test
  def damagedTextsAreParsedAsSparkDoes(): Unit = Seq(
    "try_cast(x AS DATE)" -> "2024-02-29 1",
    "try_cast(x AS TIMESTAMP)" -> "2024-02-29 12:34:56.7+01:30",
    "try_cast(x AS TIMESTAMP_NTZ)" -> "2024-2-29T2:34:56",
    "try_to_timestamp(x, 'yyyy-MM-dd HH:mm:ss.SSXXX')" -> "2024-02-29 12:34:56.7+01:30",
    "try_to_timestamp(x, 'yyMMdd H:m')" -> "240229 2:34",
    "try_to_timestamp(x, 'd MMM y hh a')" -> "9 Dec 2024 12 AM",
    "try_to_timestamp(x, 'yyyy-MM[-d][ H[:mm][.SS]][XXX]')" -> "2024-02-9 2:34.5+01:30",
    "try_to_timestamp(x, '[yyyyMMdd][dd.MM.yy][HHmm][ h a]')" -> "29.02.241230",
    "try_to_number(x, 'S9,990.99')" -> "-1,234.5",
    "try_cast(x AS DOUBLE)" -> "-12.50e-1",
    "try_cast(x AS DECIMAL(6, 2))" -> "-12.505e1",
    "try_cast(x AS SMALLINT)" -> "-32768"
  ).foreach { case (sql, text) =>
    val Trial(expression, input, rows) =
      trial(sql, StringType, Seq.fill(200 * scale)(damaged(text)))
    val bound = BindReferences.bindReference(expression, input)
    Using.resource(new EngineRows(expression, input)) { engine =>
      rows.foreach { row =>
        val actual = engine.evaluate(Vector(row)) { result =>
          if (result.isNullAt(0)) "null" else result.get(0, expression.dataType).toString
        }
        val expected = Try(String.valueOf(bound.eval(row)))
        assertEquals(expected.toString, actual.head.toString, s"$sql: ${row.getString(0)}")
      }
    }
  }

  @Test
  def soAreThoseOfTheLegacyPolicy(): Unit = TestSession.withSettings(
    spark,
    Map("spark.sql.legacy.timeParserPolicy" -> "LEGACY", "spark.sql.session.timeZone" -> "CET")) {
    Seq(
      "yyyy-MM-dd HH:mm:ss.SSS" -> "2024-10-28 2:34:56.7",
      "yyyyMMddHHmm" -> "202403010234",
      "dMMMyyyy h a" -> "9Dec2024 12 AM"
    ).foreach { case (pattern, text) =>
      check(trial(
        s"try_to_timestamp(x, '$pattern')",
        StringType,
        Seq.fill(500 * scale)(damaged(text))))
    }
  }

  @Test
  def expressionsWithoutSqlNamesAgree(): Unit = {
    val columns = Columns.standard(spark)
    def wrapped(sql: String)(wrap: Expression => Expression) = {
      val inner = columns.trial(sql)
      check(inner.copy(expression = wrap(inner.expression)))
    }
    Seq("s", "d", "wide", "ts", "span", "struct(pair, lookup, words, ts, wide, NULL)")
      .foreach(wrapped(_)(ToPrettyString(_, Some("CET"))))
    Seq("int(l)", "bigint(i)").foreach(wrapped(_)(CheckOverflowInTableInsert(_, "column")))
  }
}
