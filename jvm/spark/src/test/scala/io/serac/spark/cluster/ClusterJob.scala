package io.serac.spark.cluster

import java.nio.file.{Files, Path}
import java.util.concurrent.atomic.AtomicInteger

import scala.io.Source
import scala.jdk.CollectionConverters._
import scala.util.{Try, Using}

import org.apache.spark.{ExceptionFailure, FetchFailed, SparkEnv, Success, TaskContext}
import org.apache.spark.scheduler.SparkListenerTaskEnd
import org.apache.spark.shuffle.serac.{Drivers, RemoteShuffleManager}
import org.apache.spark.sql.{DataFrame, SparkSession}

import io.serac.spark.Settings
import io.serac.spark.support.{Checks, Outcome, Rows, TestSession}
import io.serac.spark.support.Checks.check

/** The application that [[ClusterTest]] submits. Its arguments name the scenarios to run. */
object ClusterJob {
  val Passed = "@ passed"

  def main(names: Array[String]): Unit = {
    val spark = SparkSession.builder().getOrCreate()
    spark.sql("USE ice.db")
    val scenarios = new Scenarios(spark).byName
    for (name <- names) {
      println(Try(scenarios(name)()).fold(e => s"@ $e".replace('\n', ' '), _ => Passed))
    }
    spark.stop()
  }
}

/** Each scenario checks both that its fault happened, and that the answer is stock's. */
private final class Scenarios(spark: SparkSession) {
  val byName: Map[String, () => Unit] = Map(
    "skew" -> skew _,
    "spills" -> spills _,
    "retries" -> retries _,
    "stragglers" -> stragglers _,
    "lost files" -> (() => recoversFrom(Files.delete)),
    "damaged blocks" -> (() => recoversFrom(damage)),
    "idle executors" -> idleExecutors _,
    "remote blocks" -> remoteBlocks _,
    "killed executors" -> killedExecutors _
  )

  private val context = spark.sparkContext
  private val FewBroadcasts =
    Map("spark.sql.autoBroadcastJoinThreshold" -> "20k", Settings.BroadcastBytes.key -> "100k")
  private val Report = """SELECT o_custkey, count(*), max(l_comment), max(c_name)
    FROM lineitem JOIN orders ON l_orderkey = o_orderkey JOIN customer ON c_custkey = o_custkey
    GROUP BY o_custkey"""

  private def skew(): Unit = {
    val answer = Checks.nativeLikeStock(
      spark,
      """SELECT count(*), max(l_comment), sum(o_custkey) FROM orders
        JOIN (SELECT /*+ REPARTITION(4, l_partkey) */ * FROM lineitem)
        ON o_orderkey = if(l_linenumber > 1, 1, l_orderkey)""",
      "spark.sql.autoBroadcastJoinThreshold" -> "-1",
      "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes" -> "1k",
      "spark.sql.adaptive.skewJoin.skewedPartitionFactor" -> "2",
      "spark.sql.adaptive.advisoryPartitionSizeInBytes" -> "1k"
    )
    check(answer.planText.contains("skewed"), answer.planText)
  }

  private def spills(): Unit = {
    val forced = FewBroadcasts + (Settings.SpillThreshold.key -> "100k")
    val ends = Events.during(spark)(likeStock(s"$Report ORDER BY 1", forced))
    check(ends.exists(_.taskMetrics.diskBytesSpilled > 0), "nothing spilled")
  }

  /** Round-robin placement must repeat, or a retried map task would lose or double rows. */
  private def retries(): Unit = {
    spark.udf.register(
      "flaky",
      (key: Long) => {
        val task = TaskContext.get()
        val isSerac = task.getLocalProperty("spark.serac.enabled") == "true"
        if (isSerac && task.attemptNumber() == 0 && key % 1000 == 999) sys.error("once") else key
      }
    )
    val ends = Events.during(spark)(likeStock(
      """SELECT flaky(k) % 100, count(*), sum(k) FROM
        (SELECT /*+ REPARTITION(3) */ flaky(l_orderkey) k FROM lineitem) GROUP BY 1""",
      TestSession.Lenient
    ))
    val stages = ends.filter(_.reason.isInstanceOf[ExceptionFailure]).map(_.stageId).distinct
    check(stages.size == 2, s"tasks failed in the stages $stages")
  }

  private def stragglers(): Unit = {
    spark.udf.register(
      "slow",
      (key: Long) => {
        val task = TaskContext.get()
        if (task.partitionId() == 0 && task.attemptNumber() == 0) Thread.sleep(Long.MaxValue)
        key
      })
    val ends = Events.during(spark) {
      TestSession.withSettings(spark, TestSession.Lenient) {
        spark.sql("""CREATE TABLE copied USING iceberg AS SELECT slow(k) k FROM
          (SELECT /*+ REPARTITION(4, l_partkey) */ l_orderkey k FROM lineitem)""")
      }
    }
    check(ends.exists(end => end.taskInfo.speculative && end.reason == Success), "no speculation")
    val difference = "SELECT k, count(*) FROM copied GROUP BY k EXCEPT " +
      "SELECT l_orderkey, count(*) FROM lineitem GROUP BY l_orderkey"
    check(likeStock(difference, Map.empty).isEmpty, "the copy differs")
    check(spark.table("copied").count() == spark.table("lineitem").count(), "rows were lost")
  }

  private def recoversFrom(harm: Path => Unit): Unit = {
    val ends = runAgainAfter(shuffleFiles.filter(Files.size(_) > 0).foreach(harm))
    check(
      ends.exists(_.reason.isInstanceOf[FetchFailed]),
      s"no fetch failed: ${ends.map(_.reason)}")
  }

  private def damage(file: Path): Unit = {
    val bytes = Files.readAllBytes(file)
    bytes(bytes.length / 2) = (bytes(bytes.length / 2) ^ 0x10).toByte
    Files.write(file, bytes)
  }

  private def idleExecutors(): Unit = {
    val ends = runAgainAfter(await("the executors to leave")(Drivers.executors(context).isEmpty))
    check(ends.forall(_.taskType == "ResultTask"), "map tasks ran again")
  }

  private def remoteBlocks(): Unit = {
    def stored = filesUnder(Path.of(spark.conf.get(RemoteShuffleManager.Folder))).size
    for (number <- Seq(3, 9, 18, 21)) {
      val before = stored
      native(tpch(number), FewBroadcasts)
      check(stored > before, "no block went through the manager")
      likeStock(tpch(number), FewBroadcasts)
    }
    check(shuffleFiles.isEmpty, "blocks were written to local disks")
  }

  /** In every other query, an executor dies just after one of its first map tasks. */
  private def killedExecutors(): Unit = {
    val ends = (1 to 22).flatMap { number =>
      val stock = Checks.succeeded("stock", Outcome.of(spark, tpch(number), TestSession.Stock))
      val processes = executorProcesses()
      val mapTasksLeft = new AtomicInteger(if (number % 2 == 0) -1 else 1 + number % 3)
      def kill(end: SparkListenerTaskEnd): Unit =
        if (end.taskType == "ShuffleMapTask" && mapTasksLeft.decrementAndGet() == 0) {
          ProcessHandle.of(processes(end.taskInfo.executorId)).ifPresent(_.destroyForcibly())
        }
      Events.during(spark, kill) {
        Checks.sameAnswer(tpch(number), stock, native(tpch(number), FewBroadcasts))
      }
    }
    check(ends.count(_.reason != Success) >= 5, "the kills disturbed too few tasks")
  }

  private def executorProcesses(): Map[String, Long] = {
    var processes = Map.empty[String, Long]
    await("two executors") {
      processes = context.parallelize(1 to 4, 4)
        .map(_ => SparkEnv.get.executorId -> ProcessHandle.current.pid).collect().toMap
      processes.size == 2
    }
    processes
  }

  /** A second `collect` reads the shuffle files that the first left. Returns its tasks. */
  private def runAgainAfter(between: => Unit): Seq[SparkListenerTaskEnd] = {
    val expected = likeStock(Report, FewBroadcasts)
    TestSession.withSettings(spark, FewBroadcasts) {
      val query: DataFrame = spark.sql(Report)
      query.collect()
      between
      Events.during(spark) {
        Rows.difference(expected, query.collect().toSeq, false, false).foreach(check(false, _))
      }
    }
  }

  private def native(sql: String, settings: Map[String, String]) = {
    val answer = Checks.succeeded("Serac", Outcome.of(spark, sql, settings))
    Checks.native(answer)
    answer
  }

  private def likeStock(sql: String, settings: Map[String, String]) = {
    val stock = Checks.succeeded("stock", Outcome.of(spark, sql, settings ++ TestSession.Stock))
    Checks.sameAnswer(sql, stock, native(sql, settings))
    stock.rows
  }

  private def tpch(number: Int) =
    Using.resource(Source.fromResource(s"tpch/q$number.sql"))(_.mkString)

  private def shuffleFiles: Seq[Path] = filesUnder(Path.of(sys.env("SPARK_LOCAL_DIRS")))
    .filter(_.getFileName.toString.matches("shuffle_.*\\.data"))
    .filter(Files.getLastModifiedTime(_).toMillis > context.startTime)

  private def filesUnder(folder: Path): Seq[Path] =
    Using.resource(Files.walk(folder))(_.iterator.asScala.filter(Files.isRegularFile(_)).toList)

  private def await(what: String)(condition: => Boolean): Unit =
    check((1 to 600).exists(_ => condition || { Thread.sleep(200); false }), s"waited for $what")
}
