package io.serac.spark.files

import java.io.{ByteArrayOutputStream, File}
import java.nio.file.{Files, Path}

import scala.jdk.CollectionConverters._
import scala.util.Using

import org.apache.hadoop.fs
import org.apache.parquet.example.data.Group
import org.apache.parquet.example.data.simple.SimpleGroup
import org.apache.parquet.hadoop.example.ExampleParquetWriter
import org.apache.parquet.schema.MessageTypeParser
import org.apache.spark.sql.{AnalysisException, DataFrame}
import org.apache.spark.sql.catalyst.plans.logical.Join
import org.apache.spark.sql.functions.input_file_name
import org.apache.spark.sql.serac.Version
import org.apache.spark.sql.streaming.Trigger
import org.apache.spark.sql.types.{LongType, MetadataBuilder, StructType}
import org.junit.jupiter.api.Assertions._
import org.junit.jupiter.api.{DynamicTest, Test, TestFactory}
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable

import io.serac.spark.source.files.FileScan
import io.serac.spark.support._
import io.serac.spark.support.Checks._

/** Parquet files give stock's rows or errors, and the engine reads all but the odd ones itself. */
class ParquetFilesTest {
  private val spark = TestSession.fresh()
  private val folder = TestSession.newFolder().resolve("a b%20c")
  private val Remote = "spark.serac.scan.directLocalRead" -> "false"

  private def write(select: String, settings: (String, String)*): Unit =
    TestSession.withSettings(spark, TestSession.Stock ++ settings) {
      spark.sql(select).coalesce(1).write.mode("append").parquet(folder.toString)
    }

  private def writeRaw(fields: String)(rows: (Group => Any)*): Unit = {
    val schema = MessageTypeParser.parseMessageType(s"message m { $fields }")
    val file = Files.createDirectories(folder).resolve(s"raw-${files.size}.parquet")
    val builder = ExampleParquetWriter.builder(new fs.Path(file.toUri)).withType(schema)
    Using.resource(builder.build()) { writer =>
      rows.foreach { fill =>
        val row = new SimpleGroup(schema)
        fill(row)
        writer.write(row)
      }
    }
  }

  private def files: Seq[Path] =
    folder.toFile.listFiles.toSeq.map(_.toPath).filter(_.toString.endsWith(".parquet")).sorted

  private def view(schema: String): Unit =
    spark.read.schema(schema).parquet(folder.toString).createOrReplaceTempView("t")

  /** Compares rows or errors. Returns how many splits Spark read, or None after an error. */
  private def compare(sql: String, settings: (String, String)*): Option[Long] = {
    val serac = Outcome.of(spark, sql, TestSession.Strict ++ settings)
    Outcome.of(spark, sql, TestSession.Stock ++ settings) match {
      case stock: Answer =>
        val answer = succeeded("Serac", serac)
        sameAnswer(sql, stock, answer)
        assertFalse(answer.named("SeracScan").isEmpty, answer.planText)
        Some(answer.named("SeracScan").map(_.metrics(FileScan.SparkSplits).value).sum)
      case stock: Failure =>
        assertFalse(stock.error.isInstanceOf[AnalysisException], stock.messages)
        val failure = failed("Serac", serac)
        sameError(stock, failure)
        assertEquals(stock.causes.last.getClass, failure.causes.last.getClass)
        val path = folder.toUri.getRawPath
        assertEquals(stock.messages.contains(path), failure.messages.contains(path))
        None
    }
  }

  private def readAs(schema: String, settings: (String, String)*): Option[Long] =
    TestSession.withSettings(spark, settings.toMap) {
      view(schema)
      compare("SELECT * FROM t")
    }

  @Test def findsColumnsBySparksRuleOfCase(): Unit = {
    val sensitive = "spark.sql.caseSensitive" -> "true"
    write(
      "SELECT 1 Id, 2 `ИМЯ`, 3 `год`, 4 twin, 5 TWIN, named_struct('In', 6) s, 7 `\u212a`",
      sensitive)
    assertEquals(Some(0), readAs("iD INT, S STRUCT<`iN`: INT, b: INT>, no INT"))
    assertEquals(Some(0), readAs("id INT, `ИМЯ` INT, TWIN INT, s STRUCT<`In`: INT>", sensitive))
    assertEquals(None, readAs("twin INT"))
    assertEquals(Some(1), readAs("k INT"))
    assertEquals(Some(1), readAs("s STRUCT<b: INT>"))
    files.foreach(Files.delete)
    write("SELECT 2 `ИМЯ`, 3 `год`, 4 `名前`")
    assertEquals(Some(0), readAs("`имя` INT, `ГОД` INT, `名前` INT, `年齢` INT"))
  }

  @Test def findsColumnsByFieldId(): Unit = {
    def id(n: Long) = new MetadataBuilder().putLong("parquet.field.id", n).build()
    def read(settings: (String, String)*) = {
      val schema = new StructType().add("b", LongType, true, id(1)).add("c", LongType, true, id(3))
        .add("a", LongType, true, id(9))
      spark.read.schema(schema).parquet(folder.toString).createOrReplaceTempView("t")
      compare("SELECT * FROM t", settings: _*)
    }
    val byId = "spark.sql.parquet.fieldId.read.enabled" -> "true"
    writeRaw("optional int64 a = 1; optional int64 b = 2; optional int64 c = 3;")(
      _.append("a", 1L).append("b", 2L).append("c", 3L))
    assertEquals(Some(0), read())
    assertEquals(Some(0), read(byId))
    val mixed = new StructType().add("x", LongType, true, id(1)).add("a", LongType)
    spark.read.schema(mixed).parquet(folder.toString).createOrReplaceTempView("mixed")
    val reasons =
      TestSession.withSettings(spark, Map(byId))(Plans.fallbacks(spark, "SELECT * FROM mixed"))
    assertTrue(reasons.exists(_.contains("ids to only some fields")), reasons.toString)
    write("SELECT 4L a, 5L b, 6L c")
    assertEquals(None, read(byId))
    assertEquals(Some(1), read(byId, "spark.sql.parquet.fieldId.read.ignoreMissing" -> "true"))
  }

  @Test def mergesSchemas(): Unit = {
    write("SELECT 1 a, named_struct('x', 1) s")
    write("SELECT 'b' b, named_struct('y', 'y', 'x', 2) s")
    spark.read.option("mergeSchema", true).parquet(folder.toString).createOrReplaceTempView("t")
    assertEquals(Some(0), compare("SELECT * FROM t WHERE a IS NULL OR s.x = 1"))
    assertEquals(Some(0), compare("SELECT s.y FROM t"))
  }

  @Test def readsOtherTypesAsSparkDoes(): Unit = {
    write("SELECT 300 i, 1.5F f, 1.25BD d, date'2020-02-03' day, 5L l, 'x' s")
    val widened = readAs("i DOUBLE, f DOUBLE, d DECIMAL(25, 2), day TIMESTAMP_NTZ")
    assertEquals(Some(0).filter(_ => Version.widensParquetTypes), widened)
    assertEquals(Some(1), readAs("i TINYINT"))
    Seq("i LONG, s BINARY", "d DECIMAL(9, 4)", "i DATE").foreach(readAs(_))
    Seq("l INT", "s INT", "i ARRAY<INT>").foreach(schema => assertEquals(None, readAs(schema)))
  }

  @Test def readsWhatSparkDoesNotWrite(): Unit = {
    writeRaw("""optional int32 u8 (UINT_8); optional int32 u16 (UINT_16);
      optional int32 u32 (UINT_32); optional int64 u64 (UINT_64); optional binary raw;
      optional binary choice (ENUM); optional int64 millis (TIMESTAMP_MILLIS); repeated int32 bare;
      optional group two (LIST) { repeated int32 element; }
      repeated group pairs { required int32 a; optional int32 b; }""")(
      _.append("u8", 255).append("u16", 65535).append("u32", -1).append("u64", -1L)
        .append("raw", "r").append("choice", "c").append("millis", -1L).append("bare", 1)
        .addGroup("two").append("element", 2),
      _.append("u32", 1).append("u64", 1L).addGroup("pairs").append("a", 1)
    )
    TestSession.withSettings(spark, Map("spark.sql.parquet.binaryAsString" -> "true")) {
      spark.read.parquet(folder.toString).createOrReplaceTempView("t")
      assertEquals(Some(0), compare("SELECT * FROM t"))
      assertEquals(Some(0), compare("SELECT pairs.b, u8 FROM t WHERE u64 > 5 AND u32 > 5"))
    }
    writeRaw("optional int64 millis (TIMESTAMP_MILLIS);")(_.append("millis", Long.MaxValue))
    assertEquals(None, readAs("millis TIMESTAMP"))
  }

  @Test def readsLegacyLayouts(): Unit = {
    write(
      "SELECT array(1, 2) a, array(named_struct('x', 1, 'y', 2)) b, array(array(1), NULL) c, " +
        "map(1, 1.5BD) m",
      "spark.sql.parquet.writeLegacyFormat" -> "true"
    )
    spark.read.parquet(folder.toString).createOrReplaceTempView("t")
    assertEquals(Some(0), compare("SELECT * FROM t"))
    assertEquals(Some(0), compare("SELECT b.y FROM t"))
  }

  @Test def leavesOnlyAncientValuesOfTheOldCalendarToSpark(): Unit = {
    val legacy =
      Seq("datetime", "int96").map(k => s"spark.sql.parquet.${k}RebaseModeInWrite" -> "LEGACY")
    val ancient = "SELECT date'1200-06-07' d, timestamp'1200-06-07 08:09:10' ts"
    write("SELECT date'2000-01-01' d, timestamp'1901-01-01' ts", legacy: _*)
    write(ancient, legacy.map(_._1 -> "CORRECTED"): _*)
    assertEquals(Some(0), readAs("d DATE, ts TIMESTAMP"))
    write(ancient, legacy: _*)
    view("d DATE, ts TIMESTAMP")
    assertEquals(Some(1), compare("SELECT string(ts) FROM t"))
    assertEquals(Some(1), compare("SELECT count(*) FROM t WHERE d = date'1200-06-07'"))
    files.foreach(Files.delete)
    writeRaw("optional int32 d (DATE);")(_.append("d", -200000))
    val modes = Seq("CORRECTED" -> Some(0), "LEGACY" -> Some(1), "EXCEPTION" -> None)
    for ((mode, splits) <- modes) {
      assertEquals(splits, readAs("d DATE", "spark.sql.parquet.datetimeRebaseModeInRead" -> mode))
    }
  }

  @Test def resumesASplitWhereTheEngineStopped(): Unit = {
    write(
      "SELECT id, named_struct('d', date_add(date'2000-01-01', if(id = 25000, -300000, int(id)))) s " +
        "FROM range(30000)",
      "spark.sql.parquet.datetimeRebaseModeInWrite" -> "LEGACY",
      "parquet.block.size" -> "50000"
    )
    view("id LONG, s STRUCT<d: DATE>")
    val sql = "SELECT id, string(s.d), _metadata.row_index, _metadata.file_name " +
      s"FROM parquet.`$folder` WHERE id % 3 = 1"
    assertEquals(Some(1), compare(sql, "spark.sql.files.maxPartitionBytes" -> "100000"))
    assertEquals(
      Some(1),
      compare("SELECT id, s.d, input_file_name() FROM t WHERE id % 3 = 1", Remote))
  }

  @Test def failsOnBadFilesOrIgnoresThemAsSparkDoes(): Unit = {
    (1 to 3).foreach(_ => write("SELECT id FROM range(40000)", "parquet.block.size" -> "50000"))
    view("id LONG")
    val sql = "SELECT count(*), sum(id) FROM t"
    val damaged = Files.readAllBytes(files.head)
    damaged(damaged.length * 2 / 3) = (damaged(damaged.length * 2 / 3) ^ 1).toByte
    val (first, last) = (files.head, files.last)
    val intact = Files.readAllBytes(first)
    Files.write(first, damaged)
    for (route <- Seq(Nil, Seq(Remote))) {
      assertEquals(None, compare(sql, route: _*))
      assertEquals(
        Some(1),
        compare(sql, route :+ ("spark.sql.files.ignoreCorruptFiles" -> "true"): _*))
    }
    Files.write(first, intact)
    Files.delete(last)
    for (route <- Seq(Nil, Seq(Remote))) {
      assertEquals(None, compare(sql, route: _*))
      assertEquals(
        Some(1),
        compare(sql, route :+ ("spark.sql.files.ignoreMissingFiles" -> "true"): _*))
    }
  }

  @Test def joinsTasksOfSmallFilesUnlessTheyShow(): Unit = {
    TestSession.withSettings(spark, TestSession.Stock) {
      spark.range(0, 130, 1, 1).write.option("maxRecordsPerFile", 1).parquet(folder.toString)
    }
    view("id LONG")
    def tasks(settings: Map[String, String]) =
      TestSession.withSettings(
        spark,
        settings)(spark.table("t").filter("id >= 0").rdd.getNumPartitions)
    assertEquals((5, 2), (tasks(TestSession.Stock), tasks(TestSession.Lenient)))
    val scan = nativeLikeStock(spark, "SELECT * FROM t").named("SeracScan").head
    assertEquals(130L, scan.metrics("numFiles").value)
    assertEquals(files.map(Files.size).sum, scan.metrics("filesSize").value)
    val placed = "SELECT id, spark_partition_id() FROM t"
    val answers = Seq(TestSession.Stock, TestSession.Lenient).map(Outcome.of(spark, placed, _))
    sameAnswer(placed, succeeded("stock", answers.head), succeeded("Serac", answers.last))
  }

  @Test def prunesUnlessSparkIsToldNotTo(): Unit = {
    write("SELECT id FROM range(40000)", "parquet.block.size" -> "50000")
    view("id LONG")
    def pruned(settings: (String, String)*) =
      nativeLikeStock(spark, "SELECT * FROM t WHERE id = 7", settings: _*)
        .named("SeracScan").head.metrics("prunedRows").value
    assertTrue(pruned() > 30000)
    assertEquals(0L, pruned("spark.sql.parquet.filterPushdown" -> "false"))
  }

  @Test def aPlanThatRunsAgainReadsTheSameFiles(): Unit =
    for (settings <- Seq(TestSession.Stock, TestSession.Lenient)) {
      TestSession.withSettings(spark, settings) {
        spark.sql("CREATE TABLE spark_catalog.default.again USING parquet AS SELECT 1 id")
        val query = spark.table("spark_catalog.default.again")
        assertEquals(1, query.collect().length)
        spark.sql("INSERT INTO spark_catalog.default.again VALUES (2)")
        assertEquals(1, query.collect().length)
        spark.sql("DROP TABLE spark_catalog.default.again")
      }
    }

  @Test def readsAStreamOfFiles(): Unit = {
    (1 to 2).foreach(_ => write("SELECT id FROM range(10)"))
    val query = spark.readStream.schema("id LONG").option("maxFilesPerTrigger", 1)
      .parquet(folder.toString).filter("id % 2 = 0")
      .writeStream.format("memory").queryName("streamed").trigger(Trigger.AvailableNow()).start()
    query.awaitTermination()
    assertEquals(Seq(10L, 10L), query.recentProgress.toSeq.map(_.numInputRows))
    assertEquals(40L, spark.sql("SELECT sum(id) FROM streamed").head().getLong(0))
    val explained = new ByteArrayOutputStream
    Console.withOut(explained)(query.explain())
    assertTrue(explained.toString.contains("SeracScan"), explained.toString)
  }

  @Test def tellsALaterPlanWhichFileARowIsFrom(): Unit = {
    val legacy = "spark.sql.parquet.datetimeRebaseModeInWrite" -> "LEGACY"
    for (year <- Seq(2000, 1000, 2001)) {
      write(s"SELECT id, make_date($year, 1, 1) d FROM range(5000)", legacy)
    }
    def names(settings: Map[String, String]) = TestSession.withSettings(spark, settings) {
      var rows = Seq.empty[String]
      val take: (DataFrame, Long) => Unit = (batch, _) =>
        rows = batch.withColumn("file", input_file_name()).collect().toSeq.map(_.toString).sorted
      spark.readStream.schema("id LONG, d DATE").parquet(folder.toString).filter("id % 999 = 0")
        .writeStream.foreachBatch(take).trigger(Trigger.AvailableNow()).start().awaitTermination()
      rows
    }
    val stock = names(TestSession.Stock)
    assertEquals(18, stock.count(_.contains(".parquet")))
    assertEquals(stock, names(TestSession.Lenient))
  }

  @Test def ordersJoinsByFooters(): Unit = {
    val tables = Map("facts" -> 40000, "middle" -> 20000, "tiny" -> 10)
    for ((name, rows) <- tables) {
      val path = folder.resolve(name).toString
      TestSession.withSettings(spark, TestSession.Stock) {
        spark.range(0, rows.toLong, 1, 1).selectExpr(
          s"id $name",
          "id % 20000 m",
          "id % 1000 t").write.parquet(path)
      }
      spark.read.parquet(path).createOrReplaceTempView(name)
    }
    val sql = "SELECT count(*) FROM facts f JOIN middle ON f.m = middle JOIN tiny ON f.t = tiny"
    val eager = "serac.test.eagerJoinReorder" -> "true"
    nativeLikeStock(spark, sql, eager)
    val plan =
      TestSession.withSettings(spark, Map(eager))(spark.sql(sql).queryExecution.optimizedPlan)
    val first = plan.collect { case join: Join => join }.last
    assertTrue(first.output.exists(_.name == "tiny"), plan.treeString)
  }

  /**
   * Spark's reader crashes on these two, which are valid. ParquetSamplesTest checks their values.
   */
  private val BeyondSpark = Set("byte_array_decimal.parquet", "non_hadoop_lz4_compressed.parquet")

  /** Those that Spark reads, for a map with optional keys and a checksum that it ignores. */
  private val Odd =
    Set("incorrect_map_schema.parquet", "rle-dict-uncompressed-corrupt-checksum.parquet")

  @EnabledIfEnvironmentVariable(named = "SERAC_PARQUET_SAMPLES", matches = ".+")
  @TestFactory def readsOtherWritersFiles(): java.util.List[DynamicTest] =
    new File(sys.env("SERAC_PARQUET_SAMPLES")).listFiles.toSeq.sorted
      .filter(file => file.getName.endsWith(".parquet") && !BeyondSpark(file.getName))
      .map(file => DynamicTest.dynamicTest(file.getName, () => checkSample(file))).asJava

  private def checkSample(file: File): Unit = {
    val sql = s"SELECT * FROM parquet.`$file`"
    Outcome.of(spark, sql, TestSession.Stock) match {
      case stock: Failure =>
        sameError(stock, failed("Serac", Outcome.of(spark, sql, TestSession.Strict)))
      case _ => assertEquals(Some(if (Odd(file.getName)) 1 else 0), compare(sql))
    }
  }
}
