package io.serac.spark.hostile

import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test

import io.serac.spark.support.TestSession

/** Random queries over hostile tables give stock's answers. [[HostileCostsTest]] times them too. */
class HostileAnswersTest {
  private val search = new Search(largestRows = 10000)

  @Test
  def randomQueries(): Unit = search.require(1 to 30)((_, judge) => judge.answers(Judge.Large))

  @Test
  def noticesWhatGoesWrong(): Unit = {
    def verdict(stock: String, serac: String) = new Judge((settings, _) =>
      search.meter.run(if (settings == TestSession.Lenient) serac else stock, settings))
      .answers(Judge.Small) match {
      case Fault(what, _) => what
      case other => other.toString
    }
    val rows = "SELECT id % 5 k, count(*) FROM range(9) GROUP BY 1"
    assertEquals("Clean", verdict(rows, s"SELECT /*+ REPARTITION(3) */ * FROM ($rows)"))
    assertEquals(Judge.Differs, verdict(rows, rows.replace("9", "8")))
    assertEquals(Judge.Differs, verdict(s"$rows ORDER BY k", s"$rows ORDER BY k DESC"))
    assertEquals(Judge.Fails, verdict(rows, rows.replace("% 5", "% (id - 3)")))
  }
}
