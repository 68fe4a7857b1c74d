package io.serac.spark

import org.junit.jupiter.api.Assertions.{assertEquals, assertTrue}
import org.junit.jupiter.api.Test

import io.serac.spark.support.{Checks, TestSession}

/** The limit on each group's rows before a shuffle, over more rows than it sorts at once. */
class PartialLimitTest {
  private val Rows = 120000

  private val spark = TestSession.fresh()

  private def shuffledRows(rank: String, key: String): Long = {
    val sql = s"""SELECT count(*), sum(id), max(wide) FROM (
      SELECT *, $rank() OVER (PARTITION BY $key ORDER BY id div 2 % 50021 DESC, id div 2) place
      FROM (SELECT id, concat(id, repeat('x', 1000)) wide FROM range(0, $Rows, 1, 1)
            UNION ALL SELECT -1, '')) WHERE place <= 2"""
    Checks.nativeLikeStock(spark, sql, Settings.JvmInput.key -> "always").named("SeracExchange")
      .map(_.metrics("numOutputRows").value).max
  }

  @Test
  def eachPartIsLimitedByItself(): Unit = for (rank <- Seq("row_number", "rank", "dense_rank")) {
    val shuffled = shuffledRows(rank, "id < 0")
    assertTrue(shuffled > 5 && shuffled < 20, s"$rank: $shuffled")
  }

  @Test
  def rowsPassOnceLimitingHasNotPaid(): Unit =
    assertEquals(Rows + 1, shuffledRows("rank", "least(id, 60000)"))
}
