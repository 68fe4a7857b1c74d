package io.serac.spark

import java.util.UUID

import scala.jdk.CollectionConverters._

import org.apache.spark.{SparkException, TaskContext}
import org.apache.spark.shuffle.serac.Drivers
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike
import org.apache.spark.sql.serac.Budget
import org.junit.jupiter.api.{DynamicTest, Test, TestFactory, TestInstance}
import org.junit.jupiter.api.Assertions._

import io.serac.spark.stage.ExecutorState
import io.serac.spark.support.{Plans, TestSession}

/**
 * A map task that runs again must give each reducer the same rows. Outputs are lost when half of a
 * query's last stage is done, and the second run has no memory for key filters or shared tables.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RetryTest {
  private val Checksums = Seq("enabled", "enableFullRetryOnMismatch")
    .map(name => s"spark.sql.shuffle.orderIndependentChecksum.$name" -> "true").toMap
  private val Shuffled = Map("spark.sql.autoBroadcastJoinThreshold" -> "-1")
  private val Records = Map(Settings.DirectShuffle.key -> "false")

  private val spark = TestSession.fresh()
  spark.conf.set(Settings.ShortQueries.key, "false") // which would leave these tables no stages
  private val context = spark.sparkContext
  spark.conf.set("spark.sql.shuffle.partitions", "4")
  spark.conf.set("spark.sql.adaptive.coalescePartitions.enabled", "false")
  TestSession.setUp(
    spark,
    "CREATE TABLE big USING iceberg AS SELECT id, pmod(hash(id), 100) k FROM range(0, 3000, 1, 3)",
    "CREATE TABLE small USING iceberg AS SELECT id k, id % 4 flag FROM range(100)"
  )

  private val Few = "(SELECT k FROM small WHERE flag = 1)"
  private def dealt(rows: String) = s"(SELECT /*+ REPARTITION(4) */ * FROM $rows)"

  private val Queries = Seq(
    s"SELECT id FROM ${dealt("big")} JOIN $Few USING (k)",
    s"SELECT id FROM ${dealt(s"big JOIN $Few USING (k)")}",
    s"SELECT id FROM (SELECT /*+ REBALANCE */ * FROM big) SEMI JOIN $Few USING (k)",
    s"SELECT sum(id) FROM ${dealt("big")} JOIN $Few USING (k) GROUP BY k",
    s"SELECT id FROM ${dealt("(SELECT k, sum(id) id FROM big GROUP BY k)")} JOIN $Few USING (k)",
    s"SELECT id FROM (SELECT * FROM ${dealt("big")} UNION ALL SELECT * FROM big) JOIN $Few USING (k)",
    s"""SELECT id * 100 + n FROM (SELECT *, rank() OVER (PARTITION BY k ORDER BY id) n
      FROM ${dealt("big")}) JOIN $Few USING (k)""",
    s"SELECT n FROM (SELECT k, count(DISTINCT id) n FROM big GROUP BY k) JOIN $Few USING (k)",
    s"SELECT id FROM big JOIN $Few USING (k) ORDER BY id",
    s"SELECT id FROM (SELECT id, rand() salt FROM big JOIN $Few USING (k) DISTRIBUTE BY salt)",
    s"SELECT id FROM (SELECT id, uuid() salt FROM big GROUP BY id DISTRIBUTE BY salt)"
  )

  /** A query of one column of longs, whose shuffles have run. */
  private final class Started(sql: String, settings: Map[String, String]) {
    private val query = spark.sql(sql)
    private val values =
      TestSession.withSettings(spark, settings)(query.queryExecution.toRdd).map(_.getLong(0))

    val nodeNames: Seq[String] = Plans.nodes(query).map(_.nodeName)
    val shuffles: Seq[Int] =
      Plans.nodes(query).collect { case shuffle: ShuffleExchangeLike => shuffle.shuffleId }.sorted

    private def read(partitions: Seq[Int]) =
      context.runJob(values, RetryTest.gather, partitions).flatten.toList

    def all: List[Long] = read(values.partitions.indices).sorted

    /** Loses all of one shuffle, and half of each later one. */
    def losing(shuffle: Int): List[Long] = {
      val (early, late) = values.partitions.indices.partition(_ % 2 == 0)
      val first = read(early)
      shuffles.filter(_ >= shuffle)
        .foreach(id => Drivers.loseOutputs(context, id)(map => id == shuffle || map % 2 == 1))
      ExecutorState.freeIdle()
      val sharedMemory = Budget.ofExecutor()
      val taken = sharedMemory.reserve(Long.MaxValue)
      try (first ++ read(late)).sorted
      finally {
        sharedMemory.release(taken)
        ExecutorState.freeIdle()
      }
    }
  }

  @TestFactory
  def everyStageRepeatsItsRows(): java.util.List[DynamicTest] = Queries.map { sql =>
    DynamicTest.dynamicTest(
      sql,
      () => {
        val expected = new Started(sql, TestSession.Stock).all
        for (settings <- Seq(Map.empty[String, String], Shuffled)) {
          val query = new Started(sql, TestSession.Lenient ++ settings)
          assertTrue(query.nodeNames.contains("SeracScan") && query.shuffles.nonEmpty, sql)
          query.shuffles.foreach(id => assertTrue(expected == query.losing(id), s"$sql $settings"))
        }
      }
    )
  }.asJava

  /** Or two rows could end with one id. */
  @Test
  def rowsKeepTheirIds(): Unit = {
    val ids = s"SELECT id, k, monotonically_increasing_id() n FROM big JOIN $Few USING (k)"
    val sql = s"SELECT n * 10000 + id FROM (SELECT * FROM ($ids) DISTRIBUTE BY id)"
    val query = new Started(sql, TestSession.Strict ++ Shuffled)
    assertEquals(Seq("SeracDraw", "SeracSort"), query.nodeNames.dropWhile(_ != "SeracDraw").take(2))
    val rows = query.all
    query.shuffles.foreach(id => assertTrue(rows == query.losing(id)))
  }

  /** Or Spark would abort a job that is sound. */
  @Test
  def checksumsOfTheSameRowsAgree(): Unit = for (path <- Seq(Map.empty[String, String], Records)) {
    val query = new Started(Queries(7), TestSession.Strict ++ Checksums ++ Shuffled ++ path)
    def checksums = query.shuffles.flatMap(Drivers.checksums(context, _))
    val (rows, before) = (query.all, checksums)
    assertEquals(before.size, before.filter(_ != 0).distinct.size)
    query.shuffles.foreach(id => assertEquals(rows, query.losing(id)))
    assertEquals(before, checksums)
  }

  @Test
  def checksumsOfOtherRowsDiffer(): Unit = for (path <- Seq(Map.empty[String, String], Records)) {
    spark.udf.register("unrepeatable", (_: Long) => UUID.randomUUID().hashCode)
    val query = new Started(
      "SELECT /*+ REPARTITION(4, r) */ id, r FROM (SELECT id, unrepeatable(id) r FROM big)",
      TestSession.Lenient ++ Checksums ++ path)
    assertTrue(query.nodeNames.contains("SeracExchange"), query.nodeNames.toString)
    val shuffle = query.shuffles.head
    val before = Drivers.checksums(context, shuffle)
    // Spark may abort a job that meets the difference.
    try query.losing(shuffle)
    catch { case _: SparkException => query.all }
    assertEquals(Nil, before.intersect(Drivers.checksums(context, shuffle)))
  }
}

private object RetryTest {
  val gather: (TaskContext, Iterator[Long]) => Array[Long] = (_, values) => values.toArray
}
