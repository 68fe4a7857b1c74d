package io.serac.spark.hostile

import org.junit.jupiter.api.{Tag, Test}
import org.junit.jupiter.api.Assertions.assertEquals

import io.serac.spark.support.TestSession

/** `make fuzz-queries`: looks for queries on which Serac is wrong, fails, or crawls. */
@Tag("long")
class HostileCostsTest {
  private val search = new Search(largestRows = 500000)

  @Test
  def randomQueries(): Unit = {
    val seeds = sys.props.getOrElse("serac.seeds", "1-200").split(',').toSeq.flatMap { range =>
      val ends = range.split('-').map(_.toInt)
      ends.head to ends.last
    }
    search.require(seeds)((seed, judge) => judge.everything(comparesLarge = seed % 20 == 0))
  }

  @Test
  def aHotKeyOnBothSides(): Unit = {
    val rows = "SELECT id, if(id % 2 = 0, 7, id) k FROM range(0, 200000 * #, 1, 2)"
    val hot = Table("hot", 0, Nil, Seq(s"CREATE TABLE hot_# USING iceberg AS $rows"))
    for {
      kind <- Seq("SEMI", "ANTI")
      left <- Seq("hot_#", "(SELECT * FROM hot_# WHERE id % 10 < 2)") // so either side is built
    } {
      val sql = s"SELECT count(*), sum(id) FROM $left x LEFT $kind JOIN " +
        "(SELECT k FROM hot_# WHERE id % 3 > 0) y ON x.k = y.k"
      assertEquals(Clean, search.judge(Query(sql, Seq(hot))).everything(comparesLarge = true), sql)
    }
  }

  /** Serac is given a costlier query with the same answer. */
  @Test
  def noticesEachCost(): Unit = {
    def gathered(rows: String) =
      s"SELECT sign(size(collect_list(id))) FROM range(0, $rows, 1, 1) GROUP BY id < 0"
    def hashed(rows: String) =
      s"SELECT sign(count(*)) FROM (SELECT id % 2, max(md5(string(id))) m " +
        s"FROM range(0, $rows, 1, 1) GROUP BY 1) WHERE m > ''"
    search.meter.run(hashed("1"), TestSession.Stock) // loading Spark's classes would hide the cost
    for ((what, costly) <- Seq(
        Judge.Slower -> hashed("6000000"),
        Judge.TimeGrows -> hashed("50000 * # * #"),
        Judge.MemoryGrows -> gathered("60000 * # * #"))) {
      val verdict = new Judge({ (settings, scale) =>
        val sql = if (settings == TestSession.Lenient) costly else hashed("#")
        search.meter.run(sql.replace("#", scale.toString), settings)
      }).everything(comparesLarge = false)
      assertEquals(
        Some(what),
        Option(verdict).collect { case Fault(found, _) => found },
        s"$verdict")
    }
  }
}
