package io.serac.spark.stress

import java.nio.file.{Files, Path}

import org.apache.iceberg.DataFiles
import org.apache.iceberg.spark.Spark3Util
import org.apache.spark.sql.Row
import org.junit.jupiter.api.{Tag, Test}
import org.junit.jupiter.api.Assertions.{assertEquals, assertTrue}

import io.serac.spark.planner.adapt.ChoosePartitionCounts
import io.serac.spark.support.{Checks, Outcome, Plans, TestSession}

@Tag("long")
class LargePlansTest {
  private val spark = TestSession.fresh()
  TestSession.setUp(
    spark,
    "CREATE TABLE t USING iceberg AS SELECT id, string(id) s FROM range(0, 3000, 1, 1)")

  @Test
  def longInLists(): Unit = {
    val items = (1 to 10000).map(_ * 7)
    Checks.nativeLikeStock(
      spark,
      s"""SELECT count(*), sum(id) FROM t
        WHERE id IN (${items.mkString(
          ",")}) AND s NOT IN (${items.map(i => s"'${i}0'").mkString(",")})""")
  }

  @Test
  def aCaseOfManyBranches(): Unit = {
    val branches = (1 to 1000).map(i => s"WHEN id < ${i * 2} THEN concat(s, '$i')")
    Checks.nativeLikeStock(spark, s"SELECT CASE ${branches.mkString(" ")} END FROM t")
  }

  @Test
  def partitionsGrowWithBytesAndCores(): Unit =
    for ((bytes, cores, count) <-
        Seq((1L, 2, 4), (50L << 30, 8, 200), (1L << 30, 800, 1600), (1L << 44, 800, 10000))) {
      assertEquals(count, ChoosePartitionCounts.suiting(bytes, cores))
    }

  @Test
  def aDeepExpressionFallsBack(): Unit = {
    val sql = s"SELECT ${Seq.fill(220)("id").mkString(" - ")} FROM t"
    val reasons = Plans.fallbacks(spark, sql)
    assertTrue(reasons.exists(_.contains("nested over 200 deep")), reasons.toString)
  }

  @Test
  def manyShufflePartitions(): Unit = {
    val answer = Checks.nativeLikeStock(
      spark,
      "SELECT s, count(*) FROM t GROUP BY s",
      "spark.sql.shuffle.partitions" -> "10000")
    assertTrue(answer.planText.contains(", 10000)"), answer.planText)
  }

  /** The files are links to one. */
  @Test
  def manyFiles(): Unit = {
    val count = 100000
    TestSession.setUp(spark, "CREATE TABLE many USING iceberg AS SELECT id FROM range(0, 10, 1, 1)")
    val table = Spark3Util.loadIcebergTable(spark, "ice.db.many")
    val first = table.newScan().planFiles().iterator().next().file
    val folder = TestSession.newFolder()
    val append = table.newFastAppend()
    for (number <- 1 until count) {
      val link =
        Files.createSymbolicLink(folder.resolve(s"$number.parquet"), Path.of(first.location))
      append.appendFile(DataFiles.builder(table.spec).copy(first).withPath(link.toString).build())
    }
    append.commit()
    val answer = Checks.succeeded(
      "Serac",
      Outcome.of(spark, "SELECT sum(id), count(DISTINCT _file) FROM many", TestSession.Strict))
    assertEquals(Seq(Row(45L * count, count.toLong)), answer.rows)
    Checks.native(answer)
  }
}
