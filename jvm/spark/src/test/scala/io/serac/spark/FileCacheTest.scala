package io.serac.spark

import org.apache.spark.sql.serac.Budget
import org.junit.jupiter.api.{BeforeEach, Test}
import org.junit.jupiter.api.Assertions.{assertEquals, assertTrue}

import io.serac.spark.stage.ExecutorState
import io.serac.spark.support.{Checks, TestSession}

/** The executors' cache of decompressed pages. */
class FileCacheTest {
  private val Query = "SELECT sum(id), max(text), sum(size(parts)) FROM t WHERE id % 7 > 0"

  private val spark = TestSession.fresh()
  TestSession.setUp(
    spark,
    "CREATE TABLE t USING iceberg AS SELECT id, md5(string(id)) text, sequence(0, id % 3) parts " +
      "FROM range(0, 90000, 1, 2)")

  @BeforeEach
  def empty(): Unit = ExecutorState.freeIdle()

  /** The bytes from files, and from the cache. */
  private def run(sql: String, settings: (String, String)*): (Long, Long) = {
    val scans = Checks.nativeLikeStock(spark, sql, settings: _*).named("SeracScan")
    def total(metric: String) = scans.map(_.metrics(metric).value.max(0)).sum
    (total("outputBytes"), total("cachedBytes"))
  }

  private def thirdRun(settings: (String, String)*) = Seq.fill(3)(run(Query, settings: _*)).last

  @Test
  def pagesAreKeptOnceTheyAreReadAgain(): Unit = for (direct <- Seq("true", "false")) {
    val runs = Seq.fill(3)(run(Query, Settings.DirectLocalRead.key -> direct))
    assertEquals(Seq(0, 0), runs.take(2).map(_._2))
    assertTrue(runs.last._2 > runs.head._1 && runs.last._1 * 10 < runs.head._1, s"$runs")
    assertTrue(run("SELECT * FROM t WHERE id = 77777", Settings.DirectLocalRead.key -> direct)._2 >
      0)
  }

  @Test
  def itKeepsToItsSwitchAndItsSize(): Unit = {
    assertEquals(0, thirdRun(Settings.Cache.key -> "false")._2)
    val kept = thirdRun(Settings.CacheBytes.key -> "1m")._2
    assertTrue(kept > 0 && kept <= (1 << 20), s"$kept")
  }

  @Test
  def anotherCatalogGetsNoneOfIt(): Unit = {
    assertTrue(thirdRun()._2 > 0)
    spark.conf.set("spark.sql.catalog.other", "org.apache.iceberg.spark.SparkCatalog")
    spark.conf.set("spark.sql.catalog.other.type", "hadoop")
    spark.conf.set("spark.sql.catalog.other.warehouse", spark.conf.get(TestSession.Warehouse))
    assertEquals(0, run(Query.replace("FROM t", "FROM other.db.t"))._2)
  }

  @Test
  def itIsBookedAndGivenBack(): Unit = {
    thirdRun()
    val whileHeld = Budget.freeBytes
    ExecutorState.freeIdle()
    assertTrue(Budget.freeBytes - whileHeld >= (8 << 20))
    assertEquals(0, run(Query)._2)
  }
}
