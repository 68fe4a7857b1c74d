package io.serac.spark

import java.nio.file.Paths

import scala.io.Source
import scala.jdk.CollectionConverters._
import scala.util.Using

import org.junit.jupiter.api.{DynamicTest, Test, TestFactory, TestInstance}
import org.junit.jupiter.api.Assertions.{assertEquals, assertTrue}
import org.junit.jupiter.api.condition.EnabledIfSystemProperty

import io.serac.spark.support.{Answer, Checks, Outcome, TestSession}

/** Runs over the engine tests' stand-in for the CUDA driver, in builds that have the back end. */
@EnabledIfSystemProperty(named = "serac.gpu", matches = "true")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class GpuTest {
  System.load(
    Paths.get(sys.props("serac.root"), "build/engine/tests/gpu/libcuda.so.1").toRealPath().toString)

  private val OnGpu = Seq(Settings.Gpu.key -> "true", Settings.GpuMinRows.key -> "1")
  private val spark = TestSession.fresh()
  TpchTables.create(spark)

  private def gpuRows(answer: Answer): Long =
    answer.named("SeracScan").flatMap(_.metrics.get("gpuRows")).map(_.value).sum

  private def offloaded(sql: String, settings: (String, String)*): Long =
    gpuRows(Checks.nativeLikeStock(spark, sql, OnGpu ++ settings: _*))

  private def tpch(number: Int): String =
    Using.resource(Source.fromResource(s"tpch/q$number.sql"))(_.mkString)

  @TestFactory
  def pipelinesRunOnTheDevice(): java.util.List[DynamicTest] = Seq(1, 6, 14).map { number =>
    val rows = spark.table("lineitem").count()
    DynamicTest.dynamicTest(s"Q$number", () => assertEquals(rows, offloaded(tpch(number))))
  }.asJava

  @Test
  def isOffByDefaultAndForSmallInputs(): Unit = {
    assertEquals(0L, gpuRows(Checks.nativeLikeStock(spark, tpch(6), OnGpu.last)))
    assertEquals(0L, gpuRows(Checks.nativeLikeStock(spark, tpch(6), OnGpu.head)))
  }

  @Test
  def deletesAndChangedSchemasAreApplied(): Unit = for (version <- Seq(2, 3)) {
    val table = s"changed$version"
    TestSession.setUp(
      spark,
      s"""CREATE TABLE $table USING iceberg PARTITIONED BY (part) TBLPROPERTIES (
        'format-version' = '$version', 'write.delete.mode' = 'merge-on-read')
        AS SELECT int(id) id, id % 3 part, id / 7 real, string(id % 5) gone FROM range(0, 3000, 1, 1)""",
      s"DELETE FROM $table WHERE id % 11 = 0",
      s"ALTER TABLE $table DROP COLUMN gone",
      s"ALTER TABLE $table ADD COLUMN gone string",
      s"ALTER TABLE $table ALTER COLUMN id TYPE bigint",
      s"INSERT INTO $table VALUES (-1, 1, 0.5, 'new')"
    )
    val sql = s"SELECT part, gone, count(*), sum(id), avg(id), max(real) FROM $table GROUP BY ALL"
    assertEquals(3001L, offloaded(sql, Settings.DirectLocalRead.key -> (version == 2).toString))
  }

  @Test
  def errorsAreStocks(): Unit = {
    val sql = "SELECT sum(l_orderkey % (l_linenumber - 3)) FROM lineitem"
    val ansi = "spark.sql.ansi.enabled" -> "true"
    Checks.sameError(
      Checks.failed("stock", Outcome.of(spark, sql, TestSession.Stock + ansi)),
      Checks.failed("Serac", Outcome.of(spark, sql, TestSession.Strict ++ OnGpu + ansi))
    )
    assertTrue(offloaded(sql.replace("- 3", "+ 3"), ansi) > 0)
  }
}
