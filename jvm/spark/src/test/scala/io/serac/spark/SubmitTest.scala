package io.serac.spark

import java.net.URI
import java.nio.charset.StandardCharsets.ISO_8859_1
import java.nio.file.{Files, Path}

import scala.jdk.CollectionConverters._
import scala.util.Using

import org.junit.jupiter.api.{Test, TestInstance}
import org.junit.jupiter.api.Assertions.{assertEquals, assertFalse, assertTrue}

import io.serac.spark.support.{Checks, Outcome, SparkHome, TestSession}
import io.serac.spark.write.{CrashingFileIO, FlakyFileSystem}

/**
 * Runs Serac as users do: in its own process, with Serac and Iceberg only on `--jars`. They are
 * then in another class loader than Spark, which the tests on one class path cannot show.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SubmitTest {
  private val Join = """SELECT name, count(*), sum(f.id) FROM ice.db.facts f
    JOIN ice.db.kinds k ON f.kind = k.id WHERE f.id < 10000 GROUP BY name ORDER BY name"""
  private val LargeAggregate = """SELECT sum(n), sum(top)
    FROM (SELECT id, count(*) n, max(kind) top FROM ice.db.facts GROUP BY id)"""

  private val spark = TestSession.fresh()
  TestSession.setUp(
    spark,
    "CREATE TABLE facts USING iceberg AS SELECT id * 1009 id, id % 4 kind FROM range(4000000)",
    "CREATE TABLE kinds USING iceberg AS SELECT id, string(id) name FROM range(3)"
  )

  @Test
  def runsNativelyFromJars(): Unit = checkJoin(submit(Map.empty, Join).head)

  @Test
  def spillsInLittleMemory(): Unit = {
    val tiny = Map("spark.memory.offHeap.enabled" -> "true", "spark.memory.offHeap.size" -> "48m")
    val results = submit(tiny, LargeAggregate, Join)
    assertTrue(results.head.startsWith("@ [4000000,6000000] from "), results.head)
    assertTrue(results.head.contains("SeracHashAggregate"), results.head)
    checkJoin(results(1))
  }

  /**
   * The small side is fetched from its shuffle, and files are read through the scan's FileIO. One
   * write's task fails once, and another's loses its executor. The library's usual folders are
   * missing. A cached table is exported, by tasks whose first attempts break off.
   */
  @Test
  def runsOnSeparateExecutors(): Unit = {
    val cluster = Map(
      "spark.master" -> "local-cluster[2,1,1024]",
      "spark.executor.extraJavaOptions" -> "-XX:TieredStopAtLevel=1 -Djava.io.tmpdir=/missing",
      Settings.LibraryFolder.key -> "/missing",
      "spark.serializer" -> "org.apache.spark.serializer.KryoSerializer",
      "spark.sql.autoBroadcastJoinThreshold" -> "1",
      Settings.BroadcastBytes.key -> "1m",
      Settings.DirectLocalRead.key -> "false",
      "spark.sql.catalog.ice.io-impl" -> classOf[CrashingFileIO].getName
    )
    val writes = Seq("retried", "killed").map { table =>
      s"""CREATE TABLE ice.db.$table USING iceberg PARTITIONED BY (part)
        TBLPROPERTIES ('write.delete.mode' = 'merge-on-read', 'write.distribution-mode' = 'none')
        AS SELECT id, id % 3 part FROM range(0, 30, 1, 1)"""
    } :+ "DELETE FROM ice.db.retried WHERE id = 7"
    val joins = Seq(Join, Join.replace("SELECT", "SELECT /*+ BROADCAST(k) */"))
    val staged = s"SET ${Settings.ShortQueries.key}=false" +: joins
    val exported = TestSession.newFolder()
    val flaky = FlakyFileSystem.Options.map { case (key, value) => s"'$key' '$value'" }
    val exports = Seq(
      "CACHE TABLE kept OPTIONS ('storageLevel' 'DISK_ONLY_2') AS SELECT * FROM ice.db.retried",
      s"""INSERT OVERWRITE DIRECTORY '$exported' USING parquet
        OPTIONS (maxRecordsPerFile 4, ${flaky.mkString(", ")}) SELECT id FROM kept""",
      "SELECT count(id), sum(id) FROM kept"
    )
    val results = submit(cluster, joins ++ staged ++ writes ++ exports: _*)
    assertTrue(results.last.matches("@ .29,428. from .*SeracCacheScan.*"), results.last)
    val files = spark.read.parquet(exported.toString)
    assertEquals((0L until 30).filter(_ != 7), files.collect().map(_.getLong(0)).sorted.toSeq)
    assertTrue(files.inputFiles.forall(file =>
      Files.readString(Path.of(URI.create(file)), ISO_8859_1).contains("serac version")))
    for ((place, side) <-
        Seq(0 -> "InlineBroadcast", 3 -> "StageBroadcast", 4 -> "BroadcastExchange")) {
      checkJoin(results(place))
      assertTrue(results(place).contains(s"Serac$side"), results(place))
    }
    results.foreach(result => assertFalse(result.startsWith("@ failed"), result))
    assertEquals(Set.empty, checkWritten("retried", 29))
    assertEquals(2, checkWritten("killed", 30).size)
  }

  @Test
  def anExecutorWithoutTheEngineLeavesQueriesToStock(): Unit = {
    val cluster = Map(
      "spark.master" -> "local-cluster[1,1,1024]",
      "spark.executor.extraJavaOptions" -> "-XX:TieredStopAtLevel=1 -Dos.arch=unknown",
      "spark.io.compression.codec" -> "lzf", // these need no library of their own
      "spark.shuffle.mapStatus.compression.codec" -> "lzf",
      Settings.Strict.key -> "false"
    )
    TestSession.setUp(
      spark,
      """CREATE TABLE plain USING iceberg TBLPROPERTIES ('write.parquet.compression-codec' = 'gzip')
        AS SELECT id FROM range(5)""")
    val sql = "SELECT sum(id) FROM ice.db.plain"
    val results = submit(cluster, sql, s"SET ${Settings.Strict.key}=true", sql)
    assertEquals("@ [10] from ", results.head)
    assertTrue(results.last.contains("on executor 0, this jar has no engine"), results.last)
  }

  @Test
  def runsWithEncryptedShuffles(): Unit =
    checkJoin(submit(Map("spark.io.encryption.enabled" -> "true"), Join).head)

  @Test
  def runsWithoutIceberg(): Unit = {
    val folder = TestSession.newFolder()
    TestSession.withSettings(spark, TestSession.Stock) {
      spark.range(20000).selectExpr("id", "id % 4 kind").write.parquet(s"$folder/facts")
    }
    val queries = Seq(
      s"""SELECT /*+ MERGE(k) */ name, count(*), sum(f.id), rank() OVER (ORDER BY sum(f.id))
        FROM parquet.`$folder/facts` f JOIN (SELECT id, string(id) name FROM range(3)) k
        ON f.kind = k.id JOIN range(15000) r ON r.id = f.id GROUP BY name ORDER BY name""",
      s"""INSERT OVERWRITE DIRECTORY '$folder/kinds' USING parquet
        SELECT kind, max(id) top FROM parquet.`$folder/facts` GROUP BY kind""",
      s"SELECT * FROM parquet.`$folder/kinds` ORDER BY kind"
    )
    val results =
      new SparkHome(withIceberg = false).submit(SubmittedJob, TestSession.Lenient, queries)
    val stock = Checks.succeeded("stock", Outcome.of(spark, queries.head, TestSession.Stock))
    assertTrue(results.head.startsWith(s"@ ${stock.rows.mkString} from "), results.head)
    for (node <- Seq("HashJoin", "SeracHashAggregate", "SeracSort", "SeracExchange", "Window")) {
      assertTrue(results.head.contains(node), results.head)
    }
    assertTrue(results(2).startsWith("@ [0,19996][1,19997][2,19998][3,19999] from "), results(2))
  }

  private def checkJoin(result: String): Unit = {
    val stock = Checks.succeeded("stock", Outcome.of(spark, Join, TestSession.Stock))
    assertTrue(result.startsWith(s"@ ${stock.rows.mkString} from "), result)
    for (node <-
        Seq("SeracScan", "SeracBroadcastHashJoin", "SeracHashAggregate", "SeracExchange")) {
      assertTrue(result.contains(node), result)
    }
  }

  /**
   * Checks that Serac wrote each of a table's rows once. Returns the files that it does not list.
   */
  private def checkWritten(table: String, rows: Long): Set[Path] = {
    def column(sql: String) =
      Checks.succeeded("stock", Outcome.of(spark, sql, TestSession.Stock)).rows.map(_(0))
    assertEquals(Seq(rows), column(s"SELECT count(id + part) FROM $table"))
    val listed = column(s"SELECT file_path FROM ice.db.$table.files").map(p => Path.of(p.toString))
    listed.foreach(file => assertTrue(Files.readString(file, ISO_8859_1).contains("serac version")))
    val all = Using.resource(Files.walk(listed.head.getParent.getParent))(_.iterator.asScala.toSet)
    all.filter(_.toString.endsWith(".parquet")) -- listed
  }

  /** Returns one line for each query. */
  private def submit(extraSettings: Map[String, String], queries: String*): Seq[String] = {
    val settings = extraSettings ++ Map(
      TestSession.Warehouse -> spark.conf.get(TestSession.Warehouse),
      "spark.sql.shuffle.partitions" -> "1")
    new SparkHome().submit(SubmittedJob, settings, queries)
  }
}
