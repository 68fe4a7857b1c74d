package io.serac.spark

import org.apache.spark.sql.SparkSession
import org.junit.jupiter.api.Assertions.assertTrue
import org.junit.jupiter.api.Test

import io.serac.spark.support.{Checks, Outcome, TestSession}

/** Strict mode applies to each step of a recursive query too. */
class RecursionTest {
  private val spark: SparkSession = TestSession.fresh()
  TestSession.setUp(
    spark,
    """CREATE TABLE staff USING iceberg AS
      SELECT id, IF(id = 0, NULL, (id - 1) DIV 12) AS boss, concat('name ', id) AS name FROM range(2500)"""
  )

  private val Chain =
    """WITH RECURSIVE chain(id, depth, path) AS (
      SELECT id, 0, array(name) FROM staff WHERE boss IS NULL
      UNION ALL
      SELECT s.id, depth + 1, array_append(path, name) FROM staff s JOIN chain c ON s.boss = c.id)"""

  @Test
  def smallAndLargeStepsAreNative(): Unit = Seq("true", "false").foreach { adaptive =>
    val sql = s"$Chain SELECT depth, count(*), max(path) FROM chain WHERE id % 3 = 0 GROUP BY depth"
    val answer = Checks.nativeLikeStock(spark, sql, "spark.sql.adaptive.enabled" -> adaptive)
    assertTrue(answer.planText.contains("SeracUnionLoop"), answer.planText)
  }

  @Test
  def aLoopThatIsTooDeepFailsAsInStock(): Unit = {
    def failure(settings: Map[String, String]) = Checks.failed(
      "the query",
      Outcome.of(
        spark,
        s"$Chain SELECT count(*) FROM chain",
        settings + ("spark.sql.cteRecursionLevelLimit" -> "2")))
    Checks.sameError(failure(TestSession.Stock), failure(TestSession.Strict))
  }
}
