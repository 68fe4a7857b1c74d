package io.serac.spark

import org.junit.jupiter.api.{Test, TestInstance}
import org.junit.jupiter.api.Assertions.{assertEquals, assertFalse}

import io.serac.spark.support._

/** What Spark reads as columns enters the engine as columns. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ColumnInputTest {
  private val spark = TestSession.fresh()
  private val BySpark = Map(Settings.DisabledOperators.key -> "Scan")

  for (format <- Seq("orc", "parquet")) TestSession.withSettings(spark, TestSession.Stock) {
    val folder = TestSession.newFolder().resolve("rows").toString
    spark.sql(s"SELECT *, string(id % 2) part FROM (${EveryType.query(600, 1)})")
      .write.format(format).partitionBy("part").save(folder)
    spark.read.format(format).load(folder).createOrReplaceTempView(s"in_$format")
  }

  private def likeStock(sql: String, settings: Map[String, String]): Answer = {
    val stock = Checks.succeeded("stock", Outcome.of(spark, sql, TestSession.Stock))
    val serac = Checks.succeeded("Serac", Outcome.of(spark, sql, TestSession.Lenient ++ settings))
    Checks.sameAnswer(sql, stock, serac)
    serac
  }

  private def asColumns(sql: String, settings: Map[String, String] = Map.empty): Unit = {
    val serac = likeStock(sql, settings)
    assertFalse(serac.named("SeracColumnInput").isEmpty, serac.planText)
    assertEquals(1, serac.named("ColumnarToRow").size, serac.planText)
  }

  @Test
  def everyTypeCrossesFromEveryKindOfVector(): Unit = for {
    (table, settings) <- Seq(
      "in_orc" -> Map(Settings.BatchRows.key -> "7"),
      "in_parquet" -> BySpark,
      "in_parquet" -> (BySpark + ("spark.sql.columnVector.offheap.enabled" -> "true")))
  } asColumns(s"SELECT * FROM $table WHERE hash(id) % 11 <> 0", settings)

  @Test
  def operatorsThatRowsWouldNotPayForAreNative(): Unit = for (adaptive <- Seq("true", "false")) {
    val settings = Map("spark.sql.adaptive.enabled" -> adaptive)
    asColumns("SELECT count(*), sum(small) FROM in_orc", settings)
    asColumns("SELECT max(a.text), min(b.wide) FROM in_orc a JOIN in_orc b ON a.i = b.id", settings)
  }

  @Test
  def longValuesCrossInSeveralChunks(): Unit = {
    val folder = TestSession.newFolder().resolve("long").toString
    TestSession.withSettings(spark, TestSession.Stock) {
      spark.sql("SELECT id, repeat(string(id % 10), if(id = 3, 9000000, 400000)) text FROM range(0, 30, 1, 1)")
        .write.orc(folder)
    }
    spark.read.orc(folder).createOrReplaceTempView("long")
    asColumns("SELECT id, length(text), hash(text) FROM long")
  }

  @Test
  def lightWorkStaysInSpark(): Unit = for {
    (sql, settings) <- Seq(
      "SELECT text, id * 2 FROM in_orc WHERE text LIKE 'a%'" -> Map.empty[String, String],
      "SELECT count(*), avg(id), max(l) FROM in_orc WHERE i > 0" -> Map.empty[String, String],
      "SELECT hash(id), input_file_name() FROM in_orc" -> Map.empty[String, String],
      "SELECT sum(small) FROM in_orc" -> Map(Settings.JvmInput.key -> "never")
    )
  } assertEquals(Nil, likeStock(sql, settings).nativeNodes, sql)
}
