package io.serac.spark.files

import java.io.ByteArrayOutputStream
import java.nio.charset.StandardCharsets.UTF_8
import java.nio.file.Files

import scala.util.Using

import com.github.luben.zstd.Zstd
import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.io.compress.CompressionCodecFactory
import org.junit.jupiter.api.Assertions._
import org.junit.jupiter.api.Assumptions.assumeFalse
import org.junit.jupiter.api.Test

import io.serac.spark.files.TextFiles.{Failed, Read}
import io.serac.spark.support.{Plans, TestSession}

/** CSV and text as people and programs save them. The engine reads all that is not odd itself. */
class CsvFilesTest {
  private val spark = TestSession.fresh()
  private val Header = "header" -> "true"
  private val Doubled = "escape" -> "\""
  private val MultiLine = "multiLine" -> "true"
  private val People = "id INT, name STRING, paid DECIMAL(9,2), born DATE"
  private val Bom = Character.toString(0xfeff)
  private val SmallSplits = Map("spark.sql.files.maxPartitionBytes" -> "61")

  private def csv(text: String) = new TextFiles(spark, "csv").write(text)

  private def compressed(codec: String, text: String): Array[Byte] = {
    val bytes = new ByteArrayOutputStream
    val factory = new CompressionCodecFactory(new Configuration(false))
    Using.resource(
      factory.getCodecByName(codec).createOutputStream(bytes))(_.write(text.getBytes(UTF_8)))
    bytes.toByteArray
  }

  private def numbered(count: Int) = (1 to count).map(i => s"$i,name $i\n").mkString

  @Test def readsWhatSpreadsheetsSave(): Unit = {
    val excel = Bom + "id,name,paid,born\r\n1,\"Doe, \"\"J\"\"\",\"1,234.50\",1/31/1990\r\n" +
      ",,,\r\n\r\n2,Zoë,0.005,12/1/2001"
    val dates = "dateFormat" -> "M/d/yyyy"
    assertEquals(Read(3), csv(excel).view(People, Header, Doubled, dates).compare())
    assertEquals(Read(3), csv(excel).view("", Header).compare())
    val cells = excel.replace("Zoë", "\"two\nlines\r\nand a third\"") + "\r\n"
    assertEquals(Read(3), csv(cells).view(People, Header, Doubled, dates, MultiLine).compare())
    assertEquals(
      Read(1),
      csv(cells).view(People, Header, Doubled, MultiLine).compare("SELECT count(*) FROM t"))
    val german =
      "id;name;paid;born\r1;Müller ¥;12;31.01.1990\r2;\"a;b\";;\r".getBytes("ISO-8859-1")
    val options =
      Seq(Header, "sep" -> ";", "encoding" -> "ISO-8859-1", "dateFormat" -> "dd.MM.yyyy")
    assertEquals(Read(2), csv("").write("de.csv", german).view(People, options: _*).compare())
    assertEquals(Read(2), csv("").write("de.csv", german).view("", Header, "sep" -> ";").compare())
  }

  @Test def readsWhatProgramsSave(): Unit = {
    val dump = "# made on Monday\n1\t5\" disk\t\\N\t2020-02-29\n2\t\"\tNaN\t\\N\n"
    val tabs = Seq("sep" -> "\\t", "quote" -> "", "nullValue" -> "\\N", "comment" -> "#")
    assertEquals(Read(2), csv(dump).view("a INT, b STRING, c DOUBLE, d DATE", tabs: _*).compare())
    val aligned = " 1 ,  \"x, y\" ,  2.5 , 2020-1-2\n 2 ,     ,      ,\n"
    val trims = Seq("ignoreLeadingWhiteSpace" -> "true", "ignoreTrailingWhiteSpace" -> "true")
    assertEquals(Read(2), csv(aligned).view(People, trims: _*).compare())
    assertEquals(
      Read(2, sparkRecords = 1),
      csv("1, a ,2 \n2 , ,\n").view(People, trims.last).compare())
    assertEquals(
      Read(2),
      csv("1||a||2||~2||\"b c\"||3||2020-01-01~").view(
        People,
        "sep" -> "||",
        "lineSep" -> "~").compare())
    val times =
      "2021-03-14 02:30:00,2021-03-14T02:30:00.5\n2021-11-07T01:30:00.123456+01:00,2021-11-07\n"
    assertEquals(
      Read(2),
      csv(times).view("a TIMESTAMP, b TIMESTAMP_NTZ", "timeZone" -> "America/Denver").compare())
  }

  @Test def readsWhatSparkSavesInAnySplits(): Unit = {
    val files = new TextFiles(spark, "csv")
    val rows = spark.sql(
      """SELECT id, repeat('"\\, ', int(id % 4)) s, id / 7 d, float(id / 3) f, id % 2 = 0 b,
        |  CAST(id / 9 AS DECIMAL(38, 18)) n, date_add('1582-10-01', int(id)) day,
        |  timestamp_micros(id * 1000000007) at, id % 2 p FROM range(0, 20, 1, 1)""".stripMargin)
    rows.write.mode("overwrite").option("header", true).partitionBy("p").csv(files.folder.toString)
    files.view(rows.schema.toDDL, Header)
    assertEquals(
      Read(20),
      files.compare(settings = SmallSplits + ("spark.serac.scan.directLocalRead" -> "false")))
    assertEquals(
      Read(6),
      files.compare("SELECT s, input_file_name() FROM t WHERE d > 1.5 AND p = 1 OR id = 0"))
    assertEquals(Read(2), files.compare("SELECT p, count(*) FROM t GROUP BY p"))
  }

  @Test def malformedRecordsFollowTheMode(): Unit = {
    val files = csv("1,a,1,2020-01-01\nx,b,2,2020-01-02\n3,c\n4,d,4,2020-01-04,more\n5,e,5,never\n")
    assertEquals(Read(5, sparkRecords = 1), files.view(People).compare())
    assertEquals(
      Read(5, sparkRecords = 4),
      files.view(s"bad STRING, $People", "columnNameOfCorruptRecord" -> "bad").compare())
    assertEquals(Read(5, sparkRecords = 1), files.compare("SELECT id, bad FROM t"))
    assertEquals(
      if (spark.version.startsWith("3.")) Read(5) else Failed,
      files.compare("SELECT bad FROM t"))
    assertEquals(Read(1, sparkRecords = 1), files.view(People, "mode" -> "DROPMALFORMED").compare())
    assertEquals(Read(4), files.compare("SELECT id FROM t"))
    assertEquals(
      Read(2),
      files.compare(
        "SELECT id FROM t",
        Map("spark.sql.csv.parser.columnPruning.enabled" -> "false")))
    assertEquals(Failed, files.view(People, "mode" -> "FAILFAST").compare())
    assertEquals(Read(5), files.compare("SELECT name FROM t"))
    assertEquals(Read(1, sparkRecords = 4), files.compare("SELECT * FROM t WHERE name = 'a'"))
    assertEquals(
      Read(1, sparkRecords = 4, sparkSplits = 1),
      files.compare("SELECT * FROM t LIMIT 1"))
    assertEquals(Failed, files.view(People, "maxColumns" -> "4").compare())
  }

  @Test def sparkChecksAHeaderThatMayDiffer(): Unit = {
    val files = csv("\n\"ID\",name\n1,a\n")
    val checked = Seq(Header, "enforceSchema" -> "false")
    assertEquals(
      Read(1, sparkRecords = 1),
      files.view("id INT, name STRING", checked: _*).compare())
    assertEquals(Read(1, sparkRecords = 1), files.compare("SELECT count(*) FROM t"))
    assertEquals(
      Read(1),
      files.view("ID INT, name STRING", Header).write("\"ID\",\"name\"\n1,a").compare())
    assertEquals(Read(1, sparkRecords = 1), files.view("id INT, other STRING", Header).compare())
    assertEquals(Failed, files.view("id INT, other STRING", checked: _*).compare())
    assertEquals(Read(1, sparkRecords = 1), files.compare("SELECT id FROM t"))
    assertEquals(Failed, files.view("id INT, other STRING", checked :+ MultiLine: _*).compare())
  }

  @Test def readsCompressedFiles(): Unit = {
    val files = csv("")
    val text = s"${Bom}id,name\n${numbered(30000)}"
    Seq("gzip" -> "gz", "deflate" -> "deflate", "snappy" -> "snappy", "lz4" -> "lz4").foreach {
      case (codec, suffix) =>
        files.write(s"a.csv.$suffix", compressed(codec, text))
    }
    files.write("twice.csv.gz", compressed("gzip", text) ++ compressed("gzip", numbered(5)))
    val sums = "SELECT count(*), sum(id), max(name) FROM t"
    assertEquals(Read(1), files.view("id INT, name STRING", Header).compare(sums))
    files.write("cut.csv.gz", compressed("gzip", numbered(90000)).dropRight(5000))
    assertEquals(Failed, files.view("id INT, name STRING", Header).compare(sums))
    assertEquals(
      Read(1, sparkRecords = 1, sparkSplits = 1),
      files.compare(sums, Map("spark.sql.files.ignoreCorruptFiles" -> "true")))
  }

  @Test def readsZstdWhereSparkDoes(): Unit = {
    assumeFalse(spark.version.startsWith("3."), "Spark 3 needs Hadoop's native library for it")
    val files = csv("").write("a.csv.zst", Zstd.compress(numbered(9).getBytes(UTF_8)))
    assertEquals(Read(9), files.view("id INT, name STRING").compare())
    files.write("b.csv.zstd", Zstd.compress(numbered(2).getBytes(UTF_8)))
    assertEquals(Read(11, sparkSplits = 1), files.view("id INT, name STRING").compare())
  }

  @Test def aQuoteThatIsNeverClosedTakesTheRest(): Unit = {
    val files = csv("1,a\n2,\"b\n3,c\n").view("id INT, name STRING", MultiLine)
    assertEquals(Read(2, sparkRecords = 1), files.compare())
    assertEquals(Read(1, sparkRecords = 1), files.compare("SELECT count(*) FROM t"))
  }

  @Test def sparkReadsOnFromARecordPastTheLimit(): Unit = {
    val files = csv(s"${numbered(5000)}\nx,bad\n0,${"y" * (33 << 20)}\n7,last\n")
    files.view("id INT, name STRING", "mode" -> "DROPMALFORMED")
    val whole = Map("spark.sql.files.minPartitionNum" -> "1")
    assertEquals(
      Read(1, sparkSplits = 1),
      files.compare("SELECT count(*), sum(length(name)) FROM t WHERE id <> 3", whole))
  }

  @Test def rareOptionsLeaveTheScanToSpark(): Unit = {
    def reason(files: TextFiles, options: (String, String)*) = {
      files.view(People, options: _*)
      Plans.fallbacks(spark, "SELECT * FROM t").mkString
    }
    val files = csv("1,a,1,2020-01-01\n")
    assertTrue(reason(files, "encoding" -> "UTF-16").contains("the encoding UTF-16"))
    assertTrue(reason(files, "locale" -> "de-DE").contains("the locale de-DE"))
    assertTrue(reason(files, "unescapedQuoteHandling" -> "RAISE_ERROR").contains("RAISE_ERROR"))
    assertTrue(reason(files.write("a.bz2", compressed("bzip2", "2"))).contains("bzip2"))
  }

  @Test def readsTextLineByLine(): Unit = {
    val files = new TextFiles(spark, "text").write(s"${Bom}one\r\n\n  \rthree|${"4" * 200}|\nlast")
    files.write(
      "p.txt.gz",
      compressed("gzip", "a\nb\n")).write("raw.txt", Array(0xff, 0, 10, 0xc3).map(_.toByte))
    assertEquals(Read(9), files.view("").compare("SELECT hex(value) FROM t", SmallSplits))
    assertEquals(Read(1), files.compare("SELECT count(*) FROM t"))
    assertEquals(
      Read(5),
      files.view("", "lineSep" -> "|").compare("SELECT hex(value) FROM t", SmallSplits))
    Files.delete(files.folder.resolve("raw.txt"))
    assertEquals(Failed, files.compare())
  }
}
