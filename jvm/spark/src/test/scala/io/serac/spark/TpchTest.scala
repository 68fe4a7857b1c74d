package io.serac.spark

import scala.io.Source
import scala.jdk.CollectionConverters._
import scala.util.Using

import org.apache.spark.sql.SparkSession
import org.junit.jupiter.api.{DynamicTest, TestFactory}
import org.junit.jupiter.api.Assertions.assertTrue

import io.serac.spark.support.{Checks, Outcome, TestSession}

class TpchTest {
  private val Variants = Seq(
    "adaptive" -> Map.empty[String, String],
    "in one task" -> Map(TestSession.Partitions -> TestSession.Unset),
    "not adaptive" -> Map("spark.sql.adaptive.enabled" -> "false"),
    // These tables are tiny, so only low limits give the plans that large tables get.
    "few broadcasts" ->
      Map(
        "spark.sql.autoBroadcastJoinThreshold" -> "20k",
        Settings.BroadcastBytes.key -> "100k",
        Settings.ShortQueries.key -> "false")
  )

  @TestFactory
  def queries(): java.util.List[DynamicTest] = {
    val spark = TestSession.fresh()
    TpchTables.create(spark)
    (1 to 22).flatMap(testsOf(spark, _)).asJava
  }

  private def testsOf(spark: SparkSession, number: Int): Seq[DynamicTest] = {
    val sql = Using.resource(Source.fromResource(s"tpch/q$number.sql"))(_.mkString)
    lazy val stock = Checks.succeeded("stock", Outcome.of(spark, sql, TestSession.Stock))
    def run(settings: Map[String, String]): Unit = {
      assertTrue(stock.rows.exists(!_.anyNull), "the tables are too small for this query")
      val serac = Checks.succeeded("Serac", Outcome.of(spark, sql, TestSession.Strict ++ settings))
      Checks.sameAnswer(sql, stock, serac)
      Checks.native(serac)
    }
    Variants.map { case (name, settings) =>
      DynamicTest.dynamicTest(s"Q$number, $name", () => run(settings))
    }
  }
}
