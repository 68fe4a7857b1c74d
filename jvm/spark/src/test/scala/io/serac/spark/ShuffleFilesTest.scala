package io.serac.spark

import java.io.{File, RandomAccessFile}

import scala.util.Using

import org.apache.spark.SparkEnv
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike
import org.junit.jupiter.api.{Test, TestInstance}
import org.junit.jupiter.api.Assertions.{assertEquals, assertTrue}

import io.serac.spark.stage.ExecutorState
import io.serac.spark.support.{Plans, TestSession}

/** The files of a native shuffle: how many there are, and what losing or damaging them does. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ShuffleFilesTest {
  private val spark = TestSession.fresh()
  spark.conf.set(Settings.ShortQueries.key, "false") // which would leave these tables no stages
  TestSession.setUp(
    spark,
    "CREATE TABLE facts USING iceberg AS SELECT id % 100 kind, id v FROM range(0, 2000, 1, 1)",
    "CREATE TABLE kinds USING iceberg AS SELECT id k FROM range(0, 10, 1, 1)"
  )

  /** A query whose shuffles have run, and whose last stage can run again. */
  private final class Started(sql: String, settings: (String, String)*) {
    private val query = spark.sql(sql)
    private val rows =
      TestSession.withSettings(spark, TestSession.Strict ++ settings)(query.queryExecution.toRdd)

    val nodeNames = Plans.nodes(query).map(_.nodeName)
    val shuffles = Plans.nodes(query).collect { case shuffle: ShuffleExchangeLike => shuffle }

    def count(): Long = {
      ExecutorState.freeIdle()
      rows.count()
    }

    def files: Seq[File] = SparkEnv.get.blockManager.diskBlockManager.getAllFiles().filter { file =>
      shuffles.exists(shuffle => file.getName.startsWith(s"shuffle_${shuffle.shuffleId}_"))
    }

    def dataFiles: Seq[File] = files.filter(_.getName.endsWith(".data"))
  }

  private def grouped() = new Started("SELECT kind, count(*) FROM facts GROUP BY kind")

  @Test
  def aMapTaskWritesOneDataFileThatSparkLaterRemoves(): Unit = {
    val query = grouped()
    assertEquals(query.shuffles.head.numMappers, query.dataFiles.size)
    SparkEnv.get.shuffleManager.unregisterShuffle(query.shuffles.head.shuffleId)
    assertEquals(Nil, query.files.toList)
  }

  @Test
  def adjacentBlocksAreFetchedTogetherUnlessThatIsOff(): Unit = {
    def blocksFetched(together: Boolean) = {
      val query = new Started(
        "SELECT kind, count(*) FROM facts GROUP BY kind",
        "spark.sql.adaptive.fetchShuffleBlocksInBatch" -> together.toString)
      assertEquals(100L, query.count())
      query.shuffles.head.metrics("localBlocksFetched").value
    }
    assertEquals(Seq(1L, 2L), Seq(true, false).map(blocksFetched))
  }

  @Test
  def morePartitionsThanTheEngineTakesAreSparks(): Unit = {
    def reasons(partitions: Int) =
      Plans.fallbacks(spark, s"SELECT /*+ REPARTITION($partitions, kind) */ v FROM facts")
    assertEquals(Nil, reasons(1 << 24).toList)
    assertTrue(reasons((1 << 24) + 1).exists(_.contains("more than 16777216 partitions")))
  }

  @Test
  def lostFilesAreWrittenAgain(): Unit = {
    val joined = new Started(
      "SELECT v FROM facts JOIN kinds ON kind = k",
      "spark.sql.autoBroadcastJoinThreshold" -> "1",
      Settings.BroadcastBytes.key -> "1m")
    assertTrue(joined.nodeNames.contains("SeracStageBroadcast"), joined.nodeNames.mkString(" "))
    for ((query, rows) <- Seq(grouped() -> 100L, joined -> 200L)) {
      assertTrue(query.files.nonEmpty && query.files.forall(_.delete()))
      assertEquals(rows, query.count())
    }
  }

  @Test
  def aDamagedBlockIsWrittenAgain(): Unit = {
    val topOfSize = 3L
    val amongValues = 20L
    Seq(topOfSize, amongValues).foreach(checkDamageAt)
  }

  private def checkDamageAt(position: Long): Unit = {
    val query = grouped()
    val written = query.dataFiles
    Using.resource(new RandomAccessFile(written.head, "rw")) { file =>
      file.seek(position)
      val original = file.read()
      file.seek(position)
      file.write(original ^ 0x7f)
    }
    assertEquals(100L, query.count())
    assertTrue(query.dataFiles.diff(written).nonEmpty)
  }
}
