package io.serac.spark.history

import scala.util.Random

import org.apache.iceberg.TableMetadata
import org.apache.iceberg.catalog.TableIdentifier
import org.apache.iceberg.spark.Spark3Util
import org.apache.spark.sql.{Row, SparkSession}
import org.junit.jupiter.api.{DynamicTest, TestFactory}
import org.junit.jupiter.api.Assertions.assertEquals

import io.serac.spark.Settings
import io.serac.spark.history.Step.Stock
import io.serac.spark.support.{Checks, OlderHost, Outcome, Rows, TestSession, WritePlan, Writes}

/**
 * Serac builds random tables. Stock makes each write too, on a twin that starts from the same
 * metadata. Twins that lived apart would soon rewrite other rows, as their files differ.
 */
class WriteHistoryTest {
  private val Table = "ice.db.t"
  private val Variants = Seq(
    Map.empty[String, String],
    Map(Settings.BatchRows.key -> "37"),
    Map("spark.sql.adaptive.enabled" -> "false"),
    Map("spark.sql.autoBroadcastJoinThreshold" -> "-1")
  )

  @TestFactory
  def writesAgreeWithStock(): java.util.List[DynamicTest] = TableHistory.tests("1-2") { seed =>
    val spark = TestSession.fresh()
    val random = new Random(~seed)
    val history = TableHistory.ofWrites(seed)
    val others = new OtherReaders
    for ((entry, index) <- history.zipWithIndex) TableHistory.explaining(history.take(index + 1)) {
      entry.step match {
        case Step.Sql(_, true) =>
          val (stock, serac) = writeTwins(spark, entry.step, s"twin$index", random)
          val condition = Column.plainCondition(random, entry.columns)
          compareRows(spark, stock, serac, condition)
          compareManifests(stock, serac)
          others.add(stock, serac, condition)
        case step => TestSession.withSettings(spark, Stock)(step.run(spark, Table))
      }
    }
    TableHistory.explaining(history)(others.compare())
  }

  private def writeTwins(spark: SparkSession, step: Step, twin: String, random: Random) = {
    val before = Commit.metadata(spark, Table)
    Spark3Util.loadIcebergCatalog(spark, "ice")
      .registerTable(TableIdentifier.of("db", twin), before.metadataFileLocation)
    val variant = Variants(random.nextInt(Variants.size))
    def write(table: String, settings: Map[String, String]) =
      Writes.capture(spark)(TestSession.withSettings(spark, settings)(step.run(spark, table)))
    val stock = write(s"ice.db.$twin", Stock)
    val serac = write(Table, TestSession.Strict ++ variant)
    assertEquals(stock.size, serac.count(isWhollyNative), s"$serac")
    (new Commit(spark, s"ice.db.$twin", before), new Commit(spark, Table, before))
  }

  /** Spark replaces a query that has proved empty, so that no row is converted there. */
  private def isWhollyNative(plan: WritePlan) =
    plan.isNative && (!plan.hasTransition || plan.names.contains("EmptyRelation"))

  /** Stock reads both tables, and Serac's once more through a filter that its bounds can fail. */
  private def compareRows(
      spark: SparkSession,
      stock: Commit,
      serac: Commit,
      where: String): Unit = {
    def read(sql: String) = Checks.succeeded("stock", Outcome.of(spark, sql, Stock)).rows
    def same(expected: Seq[Row], actual: Seq[Row]): Unit =
      Rows.difference(expected, actual, ordered = false, approximate = false)
        .foreach(difference => throw new AssertionError(s"with $where: $difference"))
    def whole(commit: Commit) = read(
      s"SELECT ${rowId(commit.before)}, id, ($where) <=> true, _spec_id, _partition, " +
        s"${lineage(commit.before)}* FROM ${commit.name}")
    def withoutId(rows: Seq[Row]) = rows.map(row => Row.fromSeq(row.toSeq.tail))
    val (expected, actual) = (whole(stock), whole(serac))
    same(withoutId(expected), withoutId(actual))
    val ids = actual.flatMap(row => Option(row.get(0)))
    assertEquals(ids.size, ids.distinct.size, "row ids repeat")
    same(
      expected.filter(_.getBoolean(2)).map(row => Row(row.get(1))),
      read(s"SELECT id FROM ${serac.name} WHERE $where"))
  }

  private def rowId(table: TableMetadata) = if (table.formatVersion >= 3) "_row_id" else "NULL"

  /** New rows are numbered in the order of their files, which each engine chooses. */
  private def lineage(before: TableMetadata) =
    if (before.formatVersion < 3) ""
    else s"if(_row_id >= ${before.nextRowId}, -1, _row_id), _last_updated_sequence_number, "

  private def compareManifests(stock: Commit, serac: Commit): Unit = {
    same("the commit", stock.facts, serac.facts)
    for (file <- serac.added) {
      val schema = serac.table.schema
      if (!OlderHost.hasOldestIceberg) {
        val expected = FileMetrics.of(schema, Seq(FileMetrics.byStock(serac.table, file)))
        same(file.location, expected, FileMetrics.of(schema, Seq(file)))
      }
      assertEquals(serac.table.io.newInputFile(file.location).getLength, file.fileSizeInBytes)
    }
  }

  private def same(subject: String, stock: Map[String, Any], serac: Map[String, Any]): Unit =
    for (fact <- stock.keySet ++ serac.keySet) {
      assertEquals(stock.get(fact), serac.get(fact), s"$subject: $fact")
    }
}
