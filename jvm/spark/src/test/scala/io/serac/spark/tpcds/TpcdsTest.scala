package io.serac.spark.tpcds

import scala.jdk.CollectionConverters._

import org.junit.jupiter.api.{DynamicTest, Tag, Test, TestFactory}
import org.junit.jupiter.api.Assertions.assertTrue

class TpcdsTest {

  /** `make test-tpcds` runs this. */
  @Tag("long")
  @TestFactory
  def everyStatementInBothLayouts(): java.util.List[DynamicTest] = {
    val plain = new TpcdsTables(partitioned = false)
    val partitioned = new TpcdsTables(partitioned = true)
    val statements = TpcdsStatement.Names.map(name => name -> new TpcdsStatement(name, plain))
    val comparisons = for {
      (name, statement) <- statements
      (layout, tables) <- Seq("unpartitioned" -> plain, "partitioned" -> partitioned)
    } yield DynamicTest.dynamicTest(s"$name, $layout", () => statement.check(tables): Unit)
    val coverage = DynamicTest.dynamicTest(
      "most statements return rows",
      () => assertTrue(statements.count(_._2.stock.rows.nonEmpty) >= 75))
    (comparisons :+ coverage).asJava
  }

  @Test
  def aFewStatementsOnPartitionedTables(): Unit = {
    val tables = new TpcdsTables(partitioned = true)
    Seq("q27" -> "SeracExpand", "q28" -> "SeracBroadcastNestedLoopJoin", "q36" -> "SeracWindow")
      .foreach { case (name, operator) =>
        val serac = new TpcdsStatement(name, tables).check(tables)
        assertTrue(serac.named(operator).nonEmpty, s"$name has no $operator")
      }
  }
}
