package io.serac.spark

import org.apache.iceberg.spark.Spark3Util
import org.apache.iceberg.types.{Type, Types}
import org.junit.jupiter.api.Assertions.{assertEquals, assertTrue}
import org.junit.jupiter.api.Test

import io.serac.core.EngineException
import io.serac.spark.support.{Checks, Failure, Outcome, TestSession, Writes}

/** What Iceberg refuses with a well-known exception, Serac refuses with the same. */
class IcebergErrorsTest {
  private val spark = TestSession.fresh()

  private def table = Spark3Util.loadIcebergTable(spark, "ice.db.t")

  private def create(extra: Type): Unit = {
    TestSession.setUp(spark, "CREATE TABLE t (id BIGINT) USING iceberg")
    table.updateSchema().addColumn("extra", extra).commit()
    spark.catalog.refreshTable("t")
  }

  private def failsAsStock(sql: String): Failure = {
    val stock = Checks.failed("stock", Outcome.of(spark, sql, TestSession.Stock))
    val serac = Checks.failed("Serac", Outcome.of(spark, sql, TestSession.Strict))
    assertEquals(stock.causes.map(_.getClass), serac.causes.map(_.getClass), serac.messages)
    assertEquals(stock.causes.last.getMessage, serac.causes.last.getMessage)
    serac
  }

  /** The engine's own account of a failure, which shows that the engine met it. */
  private def detail(failure: Failure): String =
    failure.causes.last.getSuppressed.collect { case own: EngineException => own.getMessage }.head

  @Test
  def aMissingRequiredField(): Unit = {
    TestSession.setUp(spark, "CREATE TABLE t USING iceberg AS SELECT 1 id, named_struct('a', 1) s")
    table.updateSchema().allowIncompatibleChanges()
      .addRequiredColumn("late", Types.StringType.get)
      .addRequiredColumn("s", "inner", Types.LongType.get).commit()
    spark.catalog.refreshTable("t")
    for (column <- Seq("late", "s")) {
      val message = detail(failsAsStock(s"SELECT $column FROM t"))
      assertTrue(message.contains(".parquet: Missing required field"), message)
    }
  }

  @Test
  def malformedUuids(): Unit = {
    create(Types.UUIDType.get)
    for (text <- Seq("none", "1-2-3-4-g", "0" * 37)) {
      assertTrue(detail(failsAsStock(s"INSERT INTO t VALUES (1, '$text')")).contains(text))
    }
    TestSession.setUp(spark, "ALTER TABLE t ADD PARTITION FIELD extra")
    assertTrue(detail(failsAsStock("INSERT INTO t VALUES (1, 'none')")).contains("none"))
  }

  @Test
  def aFixedValueOfAnotherLength(): Unit = {
    create(Types.FixedType.ofLength(2))
    assertTrue(detail(failsAsStock("INSERT INTO t VALUES (1, X'010203')")).startsWith("extra"))
  }

  @Test
  def aPartitionValueThatOutgrowsItsType(): Unit = {
    create(Types.DecimalType.of(2, 0))
    TestSession.setUp(spark, "ALTER TABLE t ADD PARTITION FIELD truncate(10, extra)")
    val writes = Writes.capture(spark)(failsAsStock("INSERT INTO t VALUES (1, -99)"))
    assertTrue(writes.last.isNative)
  }
}
