package io.serac.spark.write

import java.nio.file.{Files, Path}

import scala.jdk.CollectionConverters._
import scala.util.{Try, Using}

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.{Path => HadoopPath}
import org.apache.parquet.hadoop.ParquetFileReader
import org.apache.parquet.hadoop.metadata.ParquetMetadata
import org.apache.parquet.hadoop.util.HadoopInputFile
import org.apache.spark.sql.{DataFrame, DataFrameWriter, Row}
import org.apache.spark.sql.execution.{ColumnarToRowTransition, SparkPlan}
import org.apache.spark.sql.execution.command.DataWritingCommandExec
import org.apache.spark.sql.functions.col
import org.apache.spark.sql.serac.{Events, SeracWriteFilesExec}
import org.apache.spark.sql.types.MetadataBuilder
import org.junit.jupiter.api.{Test, TestInstance}
import org.junit.jupiter.api.Assertions.{assertEquals, assertFalse, assertTrue}

import io.serac.spark.Settings
import io.serac.spark.support._

/** Plain Parquet files, against those that stock writes from the same rows. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class FileWriteTest {
  private type Writer = DataFrameWriter[Row]

  private val Times = "spark.sql.parquet.outputTimestampType"
  private val Calendars =
    Seq("spark.sql.parquet.datetimeRebaseModeInWrite", "spark.sql.parquet.int96RebaseModeInWrite")
  private val Numbers = "SELECT id, id % 3 k, string(id % 40) text FROM range(0, 300, 1, 2)"

  private val spark = TestSession.fresh()

  private def calendar(mode: String) = Calendars.map(_ -> mode).toMap

  private def dataFiles(folder: Path): Seq[Path] = Using.resource(Files.walk(folder))(
    _.iterator.asScala.filter(_.getFileName.toString.matches("part-.*parquet")).toList)

  private def footer(file: Path): ParquetMetadata = Using.resource(ParquetFileReader.open(
    HadoopInputFile.fromPath(new HadoopPath(file.toString), new Configuration())))(_.getFooter)

  /** Each file's place and name, and all that its footer says but for sizes and bounds. */
  private def describe(folder: Path): Seq[String] = dataFiles(folder).map { file =>
    val (name, found) = (folder.relativize(file).toString, footer(file))
    val groups = found.getBlocks.asScala
    val chunks = groups.flatMap(_.getColumns.asScala).map { chunk =>
      (chunk.getCodec, chunk.getStatistics.getNumNulls, chunk.getBloomFilterOffset > 0)
    }
    val about = found.getFileMetaData
    val entries = about.getKeyValueMetaData.asScala.toSeq.sorted
    s"${name.replaceAll("\\w{8}(-\\w{4}){3}-\\w{12}", "")} ${groups.map(_.getRowCount)} " +
      s"$chunks ${about.getSchema} $entries"
  }.sorted

  private def commands(settings: Map[String, String])(body: => Any): Seq[DataWritingCommandExec] =
    Events.executions(Events.during(spark)(TestSession.withSettings(spark, settings)(body)))
      .flatMap(execution => Try(execution.executedPlan).toOption)
      .flatMap(Plans.collect(_) { case command: DataWritingCommandExec => command }).distinct

  private def isNative(command: SparkPlan): Boolean =
    command.children.head.isInstanceOf[SeracWriteFilesExec]

  private def rows(folder: Path, settings: Map[String, String]): Answer = Checks.succeeded(
    "reading",
    Outcome.of(spark, s"SELECT * FROM parquet.`$folder`", TestSession.Stock ++ settings))

  /** Has each engine write into its own folder, and compares them. Returns Serac's. */
  private def likeStock(settings: Map[String, String] = Map.empty, natively: Boolean = true)(
      write: Path => Any): Path = {
    val (theirs, ours) =
      (TestSession.newFolder().resolve("t"), TestSession.newFolder().resolve("t"))
    val stock = commands(TestSession.Stock ++ settings)(write(theirs))
    val serac = commands(TestSession.Lenient ++ settings)(write(ours))
    assertFalse(serac.isEmpty)
    serac.foreach(command => assertEquals(natively, isNative(command), command.toString))
    Checks.sameAnswer("", rows(theirs, settings), rows(ours, settings))
    assertEquals(describe(theirs).mkString("\n"), describe(ours).mkString("\n"))
    def counts(ran: Seq[SparkPlan]) =
      ran.map(command => Seq("numFiles", "numOutputRows", "numParts").map(command.metrics(_).value))
    assertEquals(counts(stock), counts(serac))
    ours
  }

  private def saved(sql: String, settings: Map[String, String] = Map.empty)(
      configure: Writer => Writer): Path =
    likeStock(settings)(folder => configure(spark.sql(sql).write).parquet(folder.toString))

  @Test
  def everyTypeInEveryFormOfTimestamp(): Unit = {
    val folders = for (form <- Seq("INT96", "TIMESTAMP_MICROS", "TIMESTAMP_MILLIS")) yield {
      saved(
        EveryType.query(500, 1),
        Map(Times -> form, Settings.JvmInput.key -> "always"))(identity)
    }
    val byStock = TestSession.newFolder().resolve("t")
    TestSession.withSettings(spark, TestSession.Stock)(
      spark.sql(EveryType.query(500, 1)).write.parquet(byStock.toString))
    val paths = Seq("build/pyiceberg/bin/python", "tests/pyiceberg/same_files.py")
    val command = paths.map(TestSession.Root.resolve) ++ Seq(byStock, folders.head)
    val reader = new ProcessBuilder(command.map(_.toString): _*).redirectErrorStream(true).start()
    val output = new String(reader.getInputStream.readAllBytes())
    assertEquals(0, reader.waitFor(), output)
  }

  @Test
  def int96IsNotTakenForAnotherWritersLocalTime(): Unit = saved(
    "SELECT timestamp_seconds(id * 100000000 - 1000000000) FROM range(0, 20, 1, 1)",
    Map(
      "spark.sql.parquet.int96TimestampConversion" -> "true",
      "spark.sql.session.timeZone" -> "Asia/Tokyo")
  )(identity): Unit

  @Test
  def codecsAndOptions(): Unit = {
    for (codec <- Seq("none", "gzip", "zstd")) saved(Numbers)(_.option("compression", codec))
    saved(Numbers)(_.option("parquet.bloom.filter.enabled#id", "true")
      .option("parquet.bloom.filter.expected.ndv#k", "1000")
      .option("parquet.enable.dictionary", "false").option("parquet.writer.version", "v2"))
    val id = new MetadataBuilder().putLong("parquet.field.id", 7).build()
    likeStock()(folder =>
      spark.sql(Numbers).select(col("id").as("a b", id), col("k")).write.parquet(s"$folder")): Unit
  }

  @Test
  def partitionsAndRowLimits(): Unit = {
    val keyed = """SELECT id, get(array('', 'a/b=c %', 'é'), int(id % 4)) text, id % 2 = 0 flag,
      timestamp_seconds(id div 50) ts, if(id < 90, 1.5, 1e25BD) wide FROM range(0, 100, 1, 2)"""
    val hard = Map(Settings.BatchRows.key -> "3", Settings.JvmInput.key -> "always")
    saved(keyed, hard)(_.partitionBy("text", "flag", "ts", "wide").option("maxRecordsPerFile", 5))
    saved(Numbers, Map("spark.sql.files.maxRecordsPerFile" -> "50"))(identity)
    saved(Numbers, Map("spark.sql.maxConcurrentOutputFileWriters" -> "9"))(_.partitionBy("k")): Unit
  }

  @Test
  def moreKeysThanFilesThatCanWait(): Unit = {
    val keyed = "SELECT id, array(id) parts, nullif(id % 23, 5) k, if(id % 2 = 0, '', 'é') text " +
      "FROM range(0, 500, 1, 1)"
    val hard = Map(Settings.BatchRows.key -> "7", Settings.JvmInput.key -> "always")
    saved(keyed, hard)(_.partitionBy("k", "text")): Unit
  }

  @Test
  def emptyResultsKeepTheirSchema(): Unit = for (condition <- Seq("false", "k > 9", "id > 200")) {
    saved(s"SELECT * FROM ($Numbers) WHERE $condition")(identity)
  }

  @Test
  def tablesOfTheSessionCatalog(): Unit = for (adaptive <- Seq("true", "false")) {
    likeStock(Map("spark.sql.adaptive.enabled" -> adaptive)) { folder =>
      val table = "spark_catalog.default.exported"
      Seq(
        s"DROP TABLE IF EXISTS $table",
        s"""CREATE TABLE $table USING parquet PARTITIONED BY (k) CLUSTERED BY (text) SORTED BY (id)
          INTO 2 BUCKETS LOCATION '$folder' AS $Numbers""",
        s"INSERT INTO $table PARTITION (k = 7) VALUES (1, 'static')",
        s"INSERT OVERWRITE $table PARTITION (k = 0) VALUES (2, 'replaced')",
        "SET spark.sql.sources.partitionOverwriteMode=dynamic",
        s"INSERT OVERWRITE $table SELECT /*+ REPARTITION(1) */ -id, 'dynamic', 2 + id % 2 FROM range(9)",
        "RESET spark.sql.sources.partitionOverwriteMode"
      ).foreach(spark.sql)
      assertEquals(5L, spark.sql(s"SHOW PARTITIONS $table").count())
      spark.sql(s"DROP TABLE $table")
    }
  }

  @Test
  def aNativeQueryIsWrittenWithoutRowsAndSpills(): Unit = {
    TestSession.setUp(spark, s"CREATE TABLE source USING iceberg AS $Numbers")
    val sql = "SELECT k, text, sum(id) total FROM source GROUP BY k, text"
    val folder = TestSession.newFolder().resolve("t")
    val small = Map(Settings.BatchRows.key -> "7", Settings.SpillThreshold.key -> "1")
    val ran = commands(TestSession.Strict ++ small)(
      spark.sql(sql).write.partitionBy("k").parquet(folder.toString))
    assertEquals(Seq(true), ran.map(isNative))
    assertEquals(None, Plans.find(ran.head)(_.isInstanceOf[ColumnarToRowTransition]))
    assertTrue(dataFiles(folder).exists(footer(_).getBlocks.size > 1))
    assertEquals(dataFiles(folder).map(Files.size).sum, ran.head.metrics("numOutputBytes").value)
    val expected = spark.sql(s"SELECT text, total, int(k) FROM ($sql)").collect().toSet
    assertEquals(expected, rows(folder, Map.empty).rows.toSet)
  }

  @Test
  def failuresAreStocksAndLeaveNoFile(): Unit = for {
    (value, settings) <- Seq(
      "array(date_sub(date'1582-10-15', int(id div 90)))" -> calendar("EXCEPTION"),
      "timestamp'1899-01-01 00:00:00'" -> calendar("EXCEPTION"),
      "timestamp'1899-01-01 00:00:00'" -> (calendar("EXCEPTION") + (Times -> "TIMESTAMP_MICROS")),
      "id" -> FlakyFileSystem.Options,
      "100 div (id - 95)" -> Map(Settings.JvmInput.key -> "always", Settings.BatchRows.key -> "9")
    )
  } {
    val failures = Seq(TestSession.Stock, TestSession.Strict).map { engine =>
      val folder = TestSession.newFolder()
      val outcome = TestSession.withSettings(spark, engine ++ settings)(Try(
        spark.sql(s"SELECT $value v FROM range(0, 100, 1, 1)").write.option("maxRecordsPerFile", 40)
          .parquet(s"$folder/t")))
      assertEquals(Nil, dataFiles(folder))
      Failure(outcome.failed.get)
    }
    Checks.sameError(failures.head, failures.last)
    assertEquals(failures.head.causes.last.getMessage, failures.last.causes.last.getMessage)
  }

  @Test
  def ancientTimesAreWrittenAsTheyAre(): Unit = saved(
    "SELECT date'0001-01-01' d, timestamp_micros(-id * 60000000000000001) ts FROM range(0, 5, 1, 1)",
    calendar("CORRECTED"))(identity): Unit

  @Test
  def whatTheEngineLacksIsSparksWithAReason(): Unit = for {
    (settings, reason) <- Seq(
      Map("spark.sql.parquet.writeLegacyFormat" -> "true") -> "writeLegacyFormat",
      Map("spark.sql.parquet.compression.codec" -> "lz4") -> "the codec LZ4",
      Map("parquet.statistics.truncate.length" -> "3") -> "parquet.statistics.truncate.length",
      calendar("LEGACY") -> "LEGACY"
    )
  } {
    def frame: DataFrame =
      spark.sql("SELECT date'1500-01-01' d, array(id) a FROM range(0, 3, 1, 1)")
    likeStock(settings, natively = false)(folder => frame.write.parquet(folder.toString))
    val refused = TestSession.withSettings(spark, TestSession.Strict ++ settings)(
      Try(frame.write.parquet(s"${TestSession.newFolder()}/t")))
    assertTrue(refused.failed.get.getMessage.contains(reason), refused.toString)
  }
}
