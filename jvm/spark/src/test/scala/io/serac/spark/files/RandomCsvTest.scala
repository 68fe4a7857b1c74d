package io.serac.spark.files

import scala.jdk.CollectionConverters._
import scala.util.Random

import org.junit.jupiter.api.{DynamicTest, Test, TestFactory}
import org.junit.jupiter.api.Assertions._

import io.serac.spark.support.TestSession

/** Seeded files of awkward CSV, under drawn options, give stock's rows and inferred types. */
class RandomCsvTest {
  private val spark = TestSession.fresh()
  private val scale = sys.env.get("SERAC_FUZZ").fold(1)(_.toInt)

  private val Values: Map[String, Seq[String]] = Map(
    "INT" -> "0|7|-12|+5|007|2147483647|2147483648|-2147483648|1.0|1e3|-|٣| 1|1 ",
    "TINYINT" -> "1|127|128|-128|-129|x",
    "BIGINT" ->
      "123456789012|9223372036854775807|9223372036854775808|-9223372036854775808|00000000000000000000001|+",
    "DOUBLE" ->
      ("1.5|-0.0|.5|5.|.|1e400|1E-5|0.30000000000000004|123456789012345678901234|NaN|nan|Inf|-Inf|inf|" +
        "Infinity|-Infinity|+NaN|1d|2F|0x1p3| 2.5 |1e|1_0"),
    "FLOAT" -> "0.1|16777217|3.4028236e38|1e-46|NaN|1.00000005960464477539",
    "BOOLEAN" -> "true|FALSE|True|t|1| true|falſe",
    "DECIMAL(5,2)" ->
      "1|999.99|999.995|-0.005|1000|0001.1|1e2|0E-2|5e-3|.99999E+3|1e|1,0.5|.|1.2.3|+.5|-,|١|1 ",
    "DECIMAL(38,18)" ->
      "1|0.1234567890123456785|99999999999999999999.5|123456789012345678901|-12.25",
    "DATE" ->
      "2020-02-29|2021-02-29|2020-1-2|2020|1582-10-10|2020-01-01 10:00|01/02/2020|+12345-01-01| 2020-01-01",
    "TIMESTAMP" ->
      ("2020-01-01 10:11:12|2020-01-01T10:11:12.123456789Z|2021-03-14 02:30:00|2020-01-01|" +
        "2020-01-01 10:11:12 PST|2020-01-01 24:00:00|01/02/2020 03:04|2020-01-01T10:11:12+05:30|now"),
    "TIMESTAMP_NTZ" ->
      "2020-01-01 10:11:12|2020-01-01T10:11:12Z|2020-01-01 10:11:12-01|2020-01-01 1:2:3.4 UTC|2020-01",
    "STRING" ->
      "a|two words|é|NULL|none|#1|a long value that passes a step of sixty-four bytes by itself, easily"
  ).map { case (sql, values) => sql -> values.split('|').toSeq }

  private val Options = Seq(
    "sep" -> Seq(";", "\t", " ", "||", ", ", "¦"),
    "escape" -> Seq("\"", "\"", "#"),
    "quote" -> Seq("'", ""),
    "comment" -> Seq("#"),
    "header" -> Seq("true"),
    "nullValue" -> Seq("NULL", "0"),
    "emptyValue" -> Seq("none", "7"),
    "nanValue" -> Seq("1.5", "nan"),
    "ignoreLeadingWhiteSpace" -> Seq("true"),
    "ignoreTrailingWhiteSpace" -> Seq("true"),
    "multiLine" -> Seq("true"),
    "mode" -> Seq("DROPMALFORMED"),
    "dateFormat" -> Seq("dd/MM/yyyy", "yyyy-MM-dd"),
    "timestampFormat" -> Seq("dd/MM/yyyy HH:mm"),
    "timeZone" -> Seq("America/Denver"),
    "encoding" -> Seq("ISO-8859-1")
  )

  private final class Draw(seed: Int) {
    private val random = new Random(new java.util.SplittableRandom(seed.toLong).nextLong)
    private def pick[T](items: Seq[T]): T = items(random.nextInt(items.size))
    private def oneIn(count: Int) = random.nextInt(count) == 0

    val options: Map[String, String] = {
      val drawn = Options.collect { case (name, values) if oneIn(3) => name -> pick(values) }.toMap
      val isLong = drawn.get("sep").exists(sep => sep.length > 1 || sep.head > 127)
      val trims = Seq("ignoreLeadingWhiteSpace", "ignoreTrailingWhiteSpace")
      val declined =
        if (isLong) trims ++ Seq("multiLine", "encoding")
        else if (drawn.contains("multiLine")) Seq("encoding", "quote")
        else Nil
      // Spark's parser fails on some blank tokens if it trims only their ends. With a long
      // delimiter, whether an empty token is null depends on the line before.
      val erratic = (if (drawn.contains(trims.head)) Nil else trims) ++
        (if (isLong) Seq("emptyValue", "nullValue") else Nil)
      drawn -- declined -- erratic
    }
    val types: Seq[String] = Seq.fill(2)("STRING") ++
      Seq.fill(1 + random.nextInt(4))(pick(Values.keys.toSeq.sorted))
    val columns: Seq[String] = random.shuffle(types.zipWithIndex.map { case (sql, i) =>
      s"c$i $sql"
    })

    private val sep = options.getOrElse("sep", ",")
    private val quote = options.get("quote").filter(_.nonEmpty).getOrElse("\"")
    private val escape = options.getOrElse("escape", "\\")
    private val lineBreak = pick(Seq("\n", "\n", "\r\n", "\r"))
    private val marks =
      Seq(quote, quote, escape, sep, sep.take(1), " ", "x", "x", lineBreak, "\n", "\r", "\t")

    private def noise = Seq.fill(random.nextInt(6))(pick(marks)).mkString

    private def token(sql: String): String = {
      val value = if (oneIn(8)) "" else pick(Values(sql))
      random.nextInt(24) match {
        case 0 => noise
        case 1 => quote + noise + quote
        case 2 => s" $quote$value$quote "
        case 3 => s"$quote$value$escape$quote$sep$escape$escape$quote"
        case 4 => s"$quote$value$quote${quote}x$quote"
        case n if n < 10 => quote + value + quote
        case _ => value
      }
    }

    def text(lines: Int): String = Seq.fill(lines) {
      val tokens = columns.map(column => token(column.split(' ')(1)))
      (if (oneIn(12)) (tokens ++ tokens).take(random.nextInt(tokens.size + 3))
       else tokens).mkString(sep)
    }.mkString(lineBreak) + (if (oneIn(2)) lineBreak else "")

    /** Each column has long runs of one value, so that its type changes late if at all. */
    def runs(width: Int): String = {
      val pools =
        Seq.fill(width)(Seq.fill(2)(pick(Values.toSeq.sortBy(_._1))._2).take(if (oneIn(3)) 2
        else 1).flatten)
      val lines = Seq.fill(3)(pools.map(pool =>
        if (oneIn(5)) "" else pick(pool.take(if (oneIn(2)) 3 else 99))))
        .map(_.map(value => if (value.contains(sep)) quote + value + quote else value).mkString(
          sep))
      (pools.indices.map(i => s"c$i").mkString(sep) +: lines.flatMap(Seq.fill(300)(_))).mkString(
        lineBreak)
    }
  }

  private def seeded(count: Int)(run: Draw => Unit) = (1 to count * scale).map { seed =>
    val draw = new Draw(seed)
    DynamicTest.dynamicTest(
      s"seed $seed ${draw.options} ${draw.columns.mkString(", ")}",
      () => run(draw))
  }.asJava

  @TestFactory def rowsAreStocks(): java.util.List[DynamicTest] = seeded(16) { draw =>
    val files = new TextFiles(spark, "csv")
    (0 until 8).foreach(i =>
      files.write(s"$i.csv", draw.text(if (i == 0) 600 else 3).getBytes("UTF-8")))
    val corrupt = if (draw.types.size % 2 == 0) Seq("_corrupt_record STRING") else Nil
    files.view((draw.columns ++ corrupt).mkString(", "), draw.options.toSeq: _*)
    val settings = Map("spark.sql.legacy.timeParserPolicy" -> "CORRECTED")
    Seq("SELECT * FROM t", "SELECT c0, c2 FROM t").foreach { sql =>
      files.compare(sql, settings) match {
        case read: TextFiles.Read => assertEquals(0L, read.sparkSplits)
        case TextFiles.Failed => fail[Unit]("both engines failed")
      }
    }
  }

  @TestFactory def inferredTypesAreStocks(): java.util.List[DynamicTest] = seeded(6) { draw =>
    val files = new TextFiles(spark, "csv").write(draw.runs(60))
    val options = draw.options -- Seq("multiLine", "encoding") ++
      Map("inferSchema" -> "true", "header" -> "true")
    assertEquals(
      files.infer(options, TestSession.Stock)._1,
      files.infer(options, TestSession.Lenient)._1)
  }

  @Test def sparkInfersFromFewLines(): Unit = {
    val rows = (1 to 50000).map(i =>
      s"$i,${if (i == 49000) "0.5" else i},2020-01-02,name $i,,${BigInt(10).pow(20) + i}")
    val text =
      ("a,b,c,d,e,f" +: rows :+ "a,b,c,d,e,f" :+ "3000000000,1,2020-01-02 03:04:05").mkString("\n")
    val files = new TextFiles(spark, "csv").write(text)
    val options = Map("inferSchema" -> "true", "header" -> "true")
    val (stock, all) = files.infer(options, TestSession.Stock)
    val (serac, few) = files.infer(options, TestSession.Lenient)
    assertEquals(stock, serac)
    assertEquals(
      Right("struct<a:bigint,b:double,c:timestamp,d:string,e:string,f:decimal(21,0)>"),
      serac.map(_.simpleString))
    assertTrue(all > 50000 && few < 5000, s"$all lines, and $few")
    val sampled = options + ("samplingRatio" -> "0.3")
    assertEquals(
      files.infer(sampled, TestSession.Stock)._1,
      files.infer(sampled, TestSession.Lenient)._1)
  }
}
