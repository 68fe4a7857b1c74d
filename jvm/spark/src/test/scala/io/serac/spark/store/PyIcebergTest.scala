package io.serac.spark.store

import org.junit.jupiter.api.Assertions.{assertEquals, assertFalse}
import org.junit.jupiter.api.{Test, TestInstance}

import io.serac.spark.support.{Catalogs, Checks, Outcome, TestSession}

/** Tables that tests/pyiceberg/write_tables.py writes. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PyIcebergTest {
  private lazy val spark = {
    val folder = TestSession.newFolder()
    val paths = Seq("build/pyiceberg/bin/python", "tests/pyiceberg/write_tables.py")
    val command = paths.map(TestSession.Root.resolve(_).toString) ++ Seq(s"$folder", Catalogs.Name)
    val writer = new ProcessBuilder(command: _*).redirectErrorStream(true).start()
    val output = new String(writer.getInputStream.readAllBytes())
    assertEquals(0, writer.waitFor(), output)
    Catalogs.session(Map(
      "type" -> "jdbc",
      "uri" -> s"jdbc:sqlite:$folder/catalog.db",
      "warehouse" -> folder.toString))
  }

  /** Stock's vectorized reader refuses PyArrow's run-length booleans; its other one reads them. */
  private def readLikeStock(queries: String*): Unit = queries.foreach { sql =>
    val byRows = TestSession.Stock + ("spark.sql.iceberg.vectorization.enabled" -> "false")
    val stock = Checks.succeeded("stock", Outcome.of(spark, sql, byRows))
    val serac = Checks.succeeded("Serac", Outcome.of(spark, sql, TestSession.Strict))
    assertFalse(stock.rows.isEmpty, sql)
    Checks.sameAnswer(sql, stock, serac)
    Checks.native(serac)
  }

  @Test
  def partitionsOfTwoSpecs(): Unit = readLikeStock(
    "SELECT * FROM partitioned",
    "SELECT id, kind FROM partitioned WHERE kind = 'a b/c' AND instant < '1970-02-15' AND money < 9"
  )

  @Test
  def evolvedSchema(): Unit = readLikeStock(
    "SELECT * FROM evolved",
    "SELECT id, raw FROM evolved WHERE small > 20 OR single < 3 OR raw IS NOT NULL"
  )

  @Test
  def nestedTypes(): Unit = readLikeStock(
    "SELECT * FROM nested",
    "SELECT point.x, path.title FROM nested WHERE id BETWEEN 290 AND 400"
  )

  @Test
  def importedFiles(): Unit = readLikeStock(
    "SELECT * FROM imported",
    "SELECT number, wide FROM imported WHERE number BETWEEN 590 AND 610"
  )

  @Test
  def importedNestedTypes(): Unit = readLikeStock("SELECT * FROM imported_nested")
}
