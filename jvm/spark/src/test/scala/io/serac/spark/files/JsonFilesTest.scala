package io.serac.spark.files

import java.io.ByteArrayOutputStream
import java.nio.charset.StandardCharsets.{UTF_16LE, UTF_8}
import java.util.zip.GZIPOutputStream

import scala.util.{Random, Using}

import org.junit.jupiter.api.Assertions._
import org.junit.jupiter.api.Test

import io.serac.spark.expressions.RandomJson
import io.serac.spark.files.TextFiles.{Failed, Read}
import io.serac.spark.support.{Outcome, TestSession}
import io.serac.spark.support.Checks.succeeded

/** JSON lines as programs save them. The engine reads all that is not odd itself. */
class JsonFilesTest {
  private val spark = TestSession.fresh()
  private val Events = "id INT, at TIMESTAMP, tags ARRAY<STRING>, extra STRING"
  private val WithCorrupt = s"$Events, _corrupt_record STRING"

  private def json(lines: String*) = new TextFiles(spark, "json").write(lines.mkString("\n"))

  private def numbered(count: Int) = (1 to count).map(i => s"""{"id":$i,"tags":["t$i"]}""")

  @Test def readsWhatProgramsSave(): Unit = {
    val files = json(
      Character.toString(0xfeff) + """{"id": 1, "at": "2024-02-29T12:00:00Z", "extra": NaN}""" +
        "\r",
      "\r",
      "  ",
      """{"extra": { "k" : [1.50, "Zo\""" + """u00eb"] }, "tags": ["é", null, 2e0], "Other": 2}""",
      "{}"
    )
    assertEquals(Read(3), files.view(Events).compare())
    assertEquals(Read(3), files.view(Events, "encoding" -> "UTF-8").compare())
    assertEquals(Read(1), files.compare("SELECT count(*) FROM t"))
    assertEquals(Read(3), files.view("").compare())
    assertEquals(Read(2), json(numbered(2).mkString("~")).view(Events, "lineSep" -> "~").compare())
  }

  @Test def readsSplitAndCompressedFiles(): Unit = {
    val bytes = new ByteArrayOutputStream
    Using.resource(
      new GZIPOutputStream(bytes))(_.write(numbered(9000).mkString("\n").getBytes(UTF_8)))
    val files = json(numbered(20): _*).write("more.json.gz", bytes.toByteArray).view(Events)
    assertEquals(
      Read(16),
      files.compare(
        "SELECT tags[0], input_file_name() FROM t WHERE id < 9",
        Map("spark.sql.files.maxPartitionBytes" -> "101")))
  }

  @Test def malformedLinesFollowTheMode(): Unit = {
    val files =
      json("""{"id":1}""", """{"id":"x","extra":"e"}""", """{"id":3,"tags":["a""", "oops", "null")
    assertEquals(Read(5), files.view(WithCorrupt).compare())
    assertEquals(Failed, files.compare("SELECT _corrupt_record FROM t"))
    assertEquals(Read(1), files.compare("SELECT * FROM t WHERE id > 0"))
    assertEquals(Read(3, sparkRecords = 1), files.compare("SELECT * FROM t WHERE id IS NULL"))
    assertEquals(Read(1), files.view(Events, "mode" -> "DROPMALFORMED").compare())
    assertEquals(Read(2), files.compare("SELECT extra FROM t"))
    assertEquals(Failed, files.view(Events, "mode" -> "FAILFAST").compare())
  }

  @Test def sparkParsesOddLines(): Unit = {
    val files = json("""[{"id":1},{"id":2}]""", "[]", """{"id":3,"id":4}""", """{"id":5}""")
    assertEquals(Read(4, sparkRecords = 3), files.view(WithCorrupt).compare())
    assertEquals(Read(1, sparkRecords = 3), files.compare("SELECT id FROM t WHERE id > 3"))
    val wide = json().write("wide.json", """{"id":1}""".getBytes(UTF_16LE))
    assertEquals(Read(1, sparkRecords = 1), wide.view(Events).compare())
    val broken = json().write("latin.json", """{"extra":"Müller"}""".getBytes("ISO-8859-1"))
    assertEquals(Read(1, sparkRecords = 1), broken.view(WithCorrupt).compare())
  }

  @Test def aDocumentOverSeveralLinesStaysInSpark(): Unit = {
    json("[{", """"id": 1}]""").view(Events, "multiLine" -> "true")
    val answer = succeeded("Serac", Outcome.of(spark, "EXPLAIN SELECT sum(id) FROM t", Map.empty))
    assertTrue(answer.rows.mkString.contains("JSON with multiLine"), answer.rows.mkString)
  }

  @Test def randomFilesAreReadAndInferredAsBySpark(): Unit = {
    val rounds = Integer.getInteger("serac.rounds", 200).toInt / 50
    val random = new RandomJson(new Random(rounds))
    (1 to rounds).foreach { _ =>
      val shape = random.struct(3)
      val files = json(Seq.fill(300)(random.damaged(shape.draw())): _*)
      val schema = shape.name.stripPrefix("STRUCT<").init.replace(":", "") +
        ", _corrupt_record STRING"
      files.view(schema).compare()
      files.compare("SELECT b FROM t WHERE a IS NULL")
      assertEquals(
        files.infer(Map.empty, TestSession.Stock)._1,
        files.infer(Map.empty, TestSession.Lenient)._1)
    }
  }

  @Test def sparkInfersFromFewLines(): Unit = {
    val files = json(numbered(9000) ++ Seq("oops", """{"id":0.5,"late":{"a":[true]}}""", "{"): _*)
    val (stock, all) = files.infer(Map.empty, TestSession.Stock)
    val (serac, few) = files.infer(Map.empty, TestSession.Lenient)
    assertEquals((Right(4), 9003L), (stock.map(_.size), all))
    assertEquals((stock, 3L), (serac, few))
  }
}
