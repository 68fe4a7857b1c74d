package io.serac.spark.stress

import java.io.File
import java.lang.management.ManagementFactory
import java.nio.file.{Files, Path}
import java.time.Duration
import java.util.concurrent.{CompletableFuture, Executors, TimeUnit}

import scala.collection.compat._
import scala.util.Random

import org.apache.spark.shuffle.serac.Drivers
import org.apache.spark.sql.SparkSession
import org.junit.jupiter.api.Assertions.{assertEquals, assertTrue}
import org.junit.jupiter.api.{Tag, Test}

import io.serac.spark.Settings
import io.serac.spark.stage.ExecutorState
import io.serac.spark.support.{Answer, Checks, Failure, Outcome, TestSession}

/** Several sessions run, fail and cancel queries at once, and nothing piles up. */
@Tag("long")
class SoakTest {
  private val Sessions = 4
  private val Mapping = """(?s)[0-9a-f]{11,}-\S+ rw-.*?Anonymous: +(\d+).*""".r
  private val Queries = Seq(
    "SELECT k, count(*), max(s) FROM t GROUP BY k",
    "SELECT count(*), max(a.s) FROM t a JOIN (SELECT DISTINCT k FROM t WHERE id < 50) b USING (k)",
    "SELECT /*+ SHUFFLE_HASH(b) */ count(*), max(b.s) FROM t a JOIN t b ON a.id = b.id + 1",
    "SELECT max(n) FROM (SELECT sum(id) OVER (PARTITION BY k ORDER BY s) n FROM t)",
    "SELECT id, s FROM t ORDER BY s LIMIT 10",
    "SELECT count(*) FROM (SELECT * FROM t WHERE s RLIKE '^[0-9]+a' LIMIT 7)",
    "SELECT sum(1 / (n - 19999)) FROM (SELECT max(id) n FROM t GROUP BY s)"
  )
  private val Endless = "SELECT count(*) FROM t a, t b, t c WHERE a.id + b.id + c.id < 0"

  private val root = TestSession.fresh()
  TestSession.setUp(
    root,
    """CREATE TABLE t USING iceberg TBLPROPERTIES ('write.delete.mode' = 'merge-on-read')
      AS SELECT id, id % 100 k, md5(string(id)) s FROM range(0, 20000, 1, 2)""",
    "DELETE FROM t WHERE id % 50 = 3"
  )
  private val expected = Queries.map(sql => sql -> Outcome.of(root, sql, TestSession.Stock))
  private val sessions = Seq.fill(Sessions) {
    val spark = root.newSession()
    Seq(TestSession.Warehouse, "spark.sql.shuffle.partitions")
      .foreach(key => spark.conf.set(key, root.conf.get(key)))
    TestSession.setUp(spark, "USE ice.db")
    spark
  }

  @Test
  def resourcesStayFlat(): Unit = {
    runQueries(240, seed = 1)
    val before = resources()
    runQueries(1000, seed = 2)
    val after = resources()
    val slack = Map("threads" -> 8L, "descriptors" -> 4L, "files" -> 0L, "booked MiB" -> 1L)
      .withDefaultValue(48L)
    println(after.keys.map(name => s"$name: ${before(name)}, then ${after(name)}").mkString("\n"))
    assertEquals(Nil, after.keys.filter(name => after(name) > before(name) + slack(name)).toList)
  }

  private def runQueries(count: Int, seed: Int): Unit = {
    val threads = Executors.newFixedThreadPool(Sessions)
    try {
      sessions.zipWithIndex.map { case (spark, index) =>
        val random = new Random(seed * Sessions + index)
        CompletableFuture.runAsync(
          () => (1 to count / Sessions).foreach(_ => runOne(spark, random)),
          threads)
      }.foreach(_.get(20, TimeUnit.MINUTES))
    } finally threads.shutdownNow()
  }

  private def runOne(spark: SparkSession, random: Random): Unit = {
    SparkSession.setActiveSession(spark)
    val settings = TestSession.Strict ++
      Option.when(random.nextInt(3) == 0)(Settings.SpillThreshold.key -> "200k") ++
      Option.when(random.nextBoolean())(Settings.DirectLocalRead.key -> "false")
    if (random.nextInt(20) == 0) cancel(spark, settings, random)
    else {
      val (sql, stock) = expected(random.nextInt(expected.size))
      val serac = Outcome.of(spark, sql, settings)
      stock match {
        case failure: Failure => Checks.sameError(failure, Checks.failed("Serac", serac))
        case answer: Answer =>
          Checks.sameAnswer(sql, answer, Checks.succeeded("Serac", serac))
          Checks.native(Checks.succeeded("Serac", serac))
      }
    }
  }

  /** Again and again, since Spark forgets a cancellation that comes between two map stages. */
  private def cancel(spark: SparkSession, settings: Map[String, String], random: Random): Unit = {
    val group = s"group ${random.nextLong()}"
    spark.sparkContext.setJobGroup(group, "takes hours")
    val cancelling = ExecutorState.every(Duration.ofMillis(50 + random.nextLong(600))) {
      spark.sparkContext.cancelJobGroup(group)
    }
    val messages =
      try Checks.failed("Serac", Outcome.of(spark, Endless, settings)).messages
      finally {
        cancelling.close()
        spark.sparkContext.clearJobGroup()
      }
    assertTrue(messages.contains("cancelled"), messages)
  }

  /**
   * Spark removes shuffles and broadcasts only once the garbage collector has found them. Its pools
   * start a thread for each stage, up to 1,024, and keep it for a minute.
   */
  private def resources(): Map[String, Long] = {
    for (_ <- 1 to 5) {
      System.gc()
      Thread.sleep(13000)
    }
    ExecutorState.freeIdle()
    val heap = ManagementFactory.getMemoryMXBean.getHeapMemoryUsage
    Map(
      "threads" -> new File("/proc/self/task").list().length.toLong,
      "descriptors" -> new File("/proc/self/fd").list().length.toLong,
      "files" -> Drivers.localFiles(root.sparkContext).toLong,
      "booked MiB" -> (Drivers.bookedBytes(root.sparkContext) >> 20),
      "heap MiB" -> (heap.getUsed >> 20),
      "native MiB" -> (residentOutsideHeap >> 20)
    )
  }

  /** Anonymous pages, but for compiled code and the heap, whose addresses have under 11 digits. */
  private def residentOutsideHeap: Long =
    Files.readString(Path.of("/proc/self/smaps")).split("(?m)^(?=[0-9a-f]+-)").collect {
      case Mapping(kibibytes) => kibibytes.toLong << 10
    }.sum
}
