package io.serac.spark.tpcds

import scala.jdk.CollectionConverters._

import org.junit.jupiter.api.{DynamicTest, Tag, TestFactory}
import org.junit.jupiter.api.Assertions.assertTrue

/** `make test-tpcds` runs this. */
@Tag("long")
class TpcdsTest {
  @TestFactory
  def everyStatementInBothLayouts(): java.util.List[DynamicTest] = {
    val plain = new TpcdsTables(partitioned = false)
    val partitioned = new TpcdsTables(partitioned = true)
    val statements = TpcdsStatement.Names.map(name => name -> new TpcdsStatement(name, plain))
    val comparisons = for {
      (name, statement) <- statements
      (layout, tables) <- Seq("unpartitioned" -> plain, "partitioned" -> partitioned)
    } yield DynamicTest.dynamicTest(s"$name, $layout", () => statement.check(tables))
    val coverage = DynamicTest.dynamicTest(
      "most statements return rows",
      () => assertTrue(statements.count(_._2.returnsRows) >= 75))
    (comparisons :+ coverage).asJava
  }
}
