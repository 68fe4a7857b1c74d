package io.serac.spark.store

import java.io.IOException
import java.nio.file.{Files, Path}
import java.util.concurrent.{CountDownLatch, TimeUnit}

import org.apache.iceberg.DataFiles
import org.apache.iceberg.spark.Spark3Util
import org.apache.spark.scheduler.{SparkListener, SparkListenerTaskEnd}
import org.apache.spark.TaskKilled
import org.junit.jupiter.api.Assertions._
import org.junit.jupiter.api.{AfterEach, Test, TestInstance}

import io.serac.spark.Settings
import io.serac.spark.support.{Catalogs, Checks, Outcome, TestSession}

/** What scans ask of a FileIO. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PrefetchTest {
  private val Large = "SELECT sum(id), max(noise) FROM large"
  private val Small = "SELECT sum(id) FROM small"

  private lazy val spark = {
    val session = Catalogs.session(Map(
      "type" -> "hadoop",
      "warehouse" -> TestSession.newFolder().toString,
      "io-impl" -> classOf[WatchedFileIO].getName))
    session.conf.set(Settings.Cache.key, "false") // which would spare the requests
    TestSession.setUp(
      session,
      """CREATE TABLE large USING iceberg TBLPROPERTIES ('write.parquet.row-group-size-bytes' = 262144,
        'write.parquet.compression-codec' = 'uncompressed', 'read.split.open-file-cost' = 0)
        AS SELECT id, xxhash64(id) noise FROM range(0, 300000, 1, 1)""",
      """CREATE TABLE small USING iceberg TBLPROPERTIES ('write.target-file-size-bytes' = 1)
        AS SELECT id FROM range(0, 30000, 1, 1)"""
    )
    session
  }

  @AfterEach
  def mendTheStore(): Unit = WatchedFileIO.start()

  private def fileOf(table: String) =
    Path.of(spark.sql(s"SELECT file_path FROM other.db.$table.files").head().getString(0))

  /** Compares with stock, and returns what Serac asked for. */
  private def watched(sql: String, ranged: Boolean = true, maxBytes: String = "64m"): Watch = {
    val stock = Checks.succeeded("stock", Outcome.of(spark, sql, TestSession.Stock))
    val watch = WatchedFileIO.start(ranged)
    val settings = TestSession.Strict + (Settings.PrefetchBytes.key -> maxBytes)
    val serac = Checks.succeeded("Serac", Outcome.of(spark, sql, settings))
    Checks.sameAnswer(sql, stock, serac)
    Checks.native(serac)
    watch.checkEachStreamIsClosedOnce()
    assertEquals(0, watch.sizeRequests.get)
    watch
  }

  private def bytes(watch: Watch) = watch.requests.map(_.size.toLong).sum

  @Test
  def smallFilesAreFetchedWhole(): Unit = {
    val requests = watched(Small).requests
    assertEquals((30, 30), (requests.size, requests.map(_.location).distinct.size))
    assertTrue(requests.forall(_.ahead), requests.toString)
  }

  @Test
  def eachByteOfRowGroupsIsFetchedAheadOnce(): Unit =
    for (ranged <- Seq(true, false)) {
      val watch = watched(Large, ranged)
      assertTrue(
        watch.requests.size > 10 && watch.requests.forall(_.ahead),
        watch.requests.toString)
      assertTrue(bytes(watch) <= Files.size(fileOf("large")), watch.requests.toString)
    }

  @Test
  def rowGroupsThatStatisticsRuleOutAreNotFetched(): Unit = {
    val watch = watched(s"$Large WHERE id < 10 OR id = 150000")
    assertEquals(3, watch.requests.size, s"the footer and two row groups: ${watch.requests}")
  }

  @Test
  def anyLimitOnMemoryWillDo(): Unit = {
    assertFalse(watched(Large, maxBytes = "0").requests.exists(_.ahead))
    assertTrue(watched(Large, maxBytes = "300k").requests.exists(_.ahead))
  }

  @Test
  def aLimitFetchesLittle(): Unit = {
    assertTrue(bytes(watched("SELECT * FROM large LIMIT 3")) < Files.size(fileOf("large")) / 4)
    assertTrue(watched("SELECT id < 0 FROM small LIMIT 3").requests.size <= 5)
  }

  @Test
  def aFailureNamesTheFileAndTheCause(): Unit = {
    val file = fileOf("large")
    val watch = WatchedFileIO.start()
    watch.before = request =>
      if (request.offset > 1000000 && request.offset < 2000000) throw new IOException("no route")
    val messages = Checks.failed("Serac", Outcome.of(spark, Large, TestSession.Strict)).messages
    assertTrue(messages.contains(s"cannot read $file: java.io.IOException: no route"), messages)
    watch.checkEachStreamIsClosedOnce()
  }

  @Test
  def aTaskThatWaitsForTheStoreCanBeCancelled(): Unit = {
    val context = spark.sparkContext
    val killed = new CountDownLatch(1)
    val listener = new SparkListener {
      override def onTaskEnd(end: SparkListenerTaskEnd): Unit =
        if (end.reason.isInstanceOf[TaskKilled]) killed.countDown()
    }
    val watch = WatchedFileIO.start()
    watch.before = _ => {
      context.cancelAllJobs()
      killed.await(2, TimeUnit.MINUTES)
    }
    context.addSparkListener(listener)
    try {
      val messages = Checks.failed("Serac", Outcome.of(spark, Large, TestSession.Strict)).messages
      assertTrue(messages.contains("cancel"), messages)
      assertTrue(killed.await(1, TimeUnit.MINUTES), "the task did not stop")
    } finally context.removeSparkListener(listener)
    watch.checkEachStreamIsClosedOnce()
  }

  /** On Hadoop's file systems stock asks for a large file's size, and survives a wrong one. */
  @Test
  def staleSizesInTheManifest(): Unit = {
    val local = TestSession.fresh()
    TestSession.setUp(
      local,
      "CREATE TABLE t USING iceberg AS SELECT id, xxhash64(id) noise FROM range(0, 300000, 1, 2)")
    val table = Spark3Util.loadIcebergTable(local, "ice.db.t")
    val rewrite = table.newOverwrite()
    var error = 50
    table.newScan().planFiles().forEach { task =>
      val file = task.file
      val moved = Files.move(Path.of(file.location), Path.of(s"${file.location}.parquet"))
      val stale = DataFiles.builder(table.spec).copy(file)
        .withPath(moved.toString).withFileSizeInBytes(file.fileSizeInBytes + error)
      rewrite.deleteFile(file).addFile(stale.build())
      error = -error
    }
    rewrite.commit()
    local.catalog.refreshTable("t")
    for (direct <- Seq("true", "false")) {
      val setting = Settings.DirectLocalRead.key -> direct
      val answer = Checks.nativeLikeStock(local, "SELECT sum(id) FROM t", setting)
      assertEquals(299999L * 300000 / 2, answer.rows.head.getLong(0))
    }
  }
}
