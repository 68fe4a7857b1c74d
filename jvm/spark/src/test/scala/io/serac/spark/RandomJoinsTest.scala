package io.serac.spark

import scala.jdk.CollectionConverters._
import scala.util.Random

import org.junit.jupiter.api.{DynamicTest, TestFactory}

import io.serac.spark.support.{Checks, Outcome, TestSession}

/**
 * Seeded trees of joins, aggregates and unions, with Spark's default partition count. Holding a
 * side back, broadcasting it late, filtering by its keys and reusing its stage all meet here, as
 * does spilling. `SERAC_RANDOM_JOINS` sets how many trees are tried.
 */
class RandomJoinsTest {
  private val Tables = Seq("large", "skewed", "parted", "small", "vacant")
  private val JoinTypes =
    Seq("INNER", "INNER", "INNER", "LEFT", "RIGHT", "FULL", "LEFT SEMI", "LEFT ANTI")
  private val Filters = Seq("true", "v < 30", "v % 7 = 1", "a > 40", "b IN (1, 2, 30)", "v < 0")
  private val Threshold = "spark.sql.autoBroadcastJoinThreshold"
  private val Variants = Seq(
    Map.empty[String, String],
    Map(Threshold -> "1", Settings.BroadcastBytes.key -> "1m"),
    Map(Threshold -> "1", Settings.BroadcastBytes.key -> "4k"),
    Map(Threshold -> "2k", Settings.BroadcastBytes.key -> "16k", Settings.BatchRows.key -> "50"),
    Map(Threshold -> "-1"),
    Map(Settings.SpillThreshold.key -> "1k", Settings.BatchRows.key -> "50"),
    Map(Threshold -> "-1", Settings.SpillThreshold.key -> "1")
  )

  /** A query with the columns a, b and v. */
  private def tree(random: Random, depth: Int): String = {
    def pick[T](choices: Seq[T]) = choices(random.nextInt(choices.size))
    def input = tree(random, depth - 1 - random.nextInt(2))
    def key = pick(Seq("a", "a", "b"))
    if (depth <= 0) {
      val table = if (random.nextInt(20) == 0) Tables.last else pick(Tables.init)
      s"SELECT a, b, v FROM $table WHERE ${pick(if (random.nextInt(8) == 0) Filters
        else Filters.init)}"
    } else {
      random.nextInt(8) match {
        case 0 => s"SELECT a, min(b) b, count(*) v FROM ($input) GROUP BY a"
        case 1 => s"($input) UNION ALL ($input)"
        case _ =>
          val kind = pick(JoinTypes)
          val other = if (kind.contains(' ')) "l" else "r"
          val extra = pick(Seq("", "", " AND l.v <> r.v", " AND l.b = r.b"))
          val right = if (depth > 1) s"SELECT DISTINCT a, b, v % 2 v FROM ($input)" else input
          s"SELECT l.a, $other.b, ${pick(Seq("l", other))}.v FROM ($input) l $kind JOIN ($right) r " +
            s"ON l.$key = r.a$extra"
      }
    }
  }

  @TestFactory
  def agreeWithStock(): java.util.List[DynamicTest] = {
    val spark = TestSession.fresh()
    TestSession.setUp(
      spark,
      """CREATE TABLE large USING iceberg AS
        SELECT nullif(id % 700, 3) a, id % 90 b, id v FROM range(0, 1500, 1, 3)""",
      """CREATE TABLE skewed USING iceberg AS
        SELECT if(id % 9 = 0, 50, id) a, nullif(id % 40, 2) b, id v FROM range(0, 180, 1, 2)""",
      """CREATE TABLE parted USING iceberg PARTITIONED BY (b) AS
        SELECT id a, nullif(id % 5, 4) b, id * 3 v FROM range(0, 200, 1, 1)""",
      "CREATE TABLE small USING iceberg AS SELECT nullif(id * 2, 8) a, id b, id v FROM range(40)",
      "CREATE TABLE vacant (a BIGINT, b BIGINT, v BIGINT) USING iceberg"
    )
    spark.conf.unset("spark.sql.shuffle.partitions")
    val plainStock = TestSession.Stock + ("spark.sql.shuffle.partitions" -> "1")
    (1 to sys.env.getOrElse("SERAC_RANDOM_JOINS", "30").toInt).map { seed =>
      val random = new Random(seed * 7919L)
      val sql = s"SELECT b, count(*), sum(a), sum(v) FROM (${tree(random, 3)}) GROUP BY b"
      val settings = TestSession.Strict ++ Variants(seed % Variants.size) +
        (Settings.ShortQueries.key -> s"${seed % 3 == 0}")
      DynamicTest.dynamicTest(
        s"seed $seed",
        () => {
          val stock = Checks.succeeded("stock", Outcome.of(spark, sql, plainStock))
          spark.conf.unset("spark.sql.shuffle.partitions")
          val serac = Checks.succeeded(s"Serac on $sql", Outcome.of(spark, sql, settings))
          Checks.sameAnswer(sql, stock, serac)
          if (stock.rows.nonEmpty) Checks.native(serac)
        }
      )
    }.asJava
  }
}
