package io.serac.spark.expressions

import java.util.concurrent.ConcurrentLinkedQueue

import scala.jdk.CollectionConverters._

import org.junit.jupiter.api.{Test, TestInstance}
import org.junit.jupiter.api.Assertions.{assertEquals, assertTrue}

import io.serac.spark.support.{Checks, Outcome, TestSession}

/** A UDF inside a native operator is given no value more often than stock gives it that value. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class UdfCallsTest {
  private val spark = TestSession.fresh()
  TestSession.setUp(
    spark,
    "CREATE TABLE t USING iceberg AS SELECT id, id % 5 k, string(id) s FROM range(0, 300, 1, 1)",
    "CREATE TABLE few USING iceberg AS SELECT id * 7 id, id tag FROM range(0, 9, 1, 1)"
  )
  spark.udf.register("seen", (value: Long) => UdfCallsTest.note(value))
  spark.udf.register("twice", (value: Long) => 2 * value)

  private def run(sql: String, settings: Map[String, String]): (Outcome, Seq[Long]) = {
    UdfCallsTest.values.clear()
    val outcome = Outcome.of(spark, sql, settings)
    (outcome, UdfCallsTest.values.asScala.toList)
  }

  /** Returns how many calls Serac made. */
  private def check(sql: String, node: String): Int = {
    val (stock, allowed) = run(sql, TestSession.Stock)
    val (serac, made) =
      run(sql, TestSession.Lenient + ("spark.serac.runtimeFilter.enabled" -> "false"))
    val result = Checks.succeeded("Serac", serac)
    assertEquals(Checks.succeeded("stock", stock).rows.toSet, result.rows.toSet, sql)
    assertTrue(result.named(node).exists(_.simpleString(99).contains("seen(")), result.planText)
    assertEquals(Nil, made.diff(allowed), sql)
    made.size
  }

  @Test
  def anAggregateSharesItsArguments(): Unit = {
    val all = "sum(seen(id)), min(seen(id)), avg(seen(id)), max(twice(seen(id)))"
    assertEquals(300, check(s"SELECT k, $all FROM t GROUP BY k", "SeracHashAggregate"))
    assertEquals(5, check("SELECT k, first(seen(id)) FROM t GROUP BY k", "SeracHashAggregate"))
  }

  @Test
  def aProjectionSharesItsPartsAndThoseOfItsFilter(): Unit = {
    val nested = "SELECT id + 1, twice(seen(id)), seen(id) FROM t"
    assertEquals(300, check(nested, "SeracProject"))
    val filtered = "SELECT id + 1, seen(id) FROM t WHERE seen(id) > 10 AND seen(id) < 200"
    assertEquals(300, check(filtered, "SeracProject"))
  }

  @Test
  def branchesShareTheRowsThatTheyTake(): Unit = {
    val sql = "SELECT id + 1, if(k < 2, seen(id), 0), if(k BETWEEN 1 AND 2, seen(id), 1) FROM t"
    assertEquals(180, check(sql, "SeracProject"))
  }

  @Test
  def aRowThatAJoinDropsIsNotSeen(): Unit = {
    val sql = """SELECT /*+ BROADCAST(few) */ v + tag, v - tag
      FROM (SELECT id, seen(id) v FROM t) JOIN few USING (id)"""
    assertEquals(9, check(sql, "SeracProject"))
  }

  @Test
  def aRowThatIsLeftToSparkIsNotSeenAgain(): Unit = {
    val json = "concat(if(k = 0, repeat('[', 600), '['), seen(id), ']')"
    assertEquals(
      300,
      check(s"SELECT id + 1, get_json_object($json, '$$[0]') FROM t", "SeracProject"))
  }

  @Test
  def aLambdaStopsWhereSparkDoes(): Unit = {
    val sql = "SELECT id + 1, exists(array(id, -1L), x -> seen(x) >= 0) FROM t"
    assertEquals(300, check(sql, "SeracProject"))
  }
}

private object UdfCallsTest {
  val values = new ConcurrentLinkedQueue[Long]

  def note(value: Long): Long = {
    values.add(value)
    value
  }
}
