package io.serac.spark.history

import scala.collection.compat._
import scala.util.Random

import org.apache.iceberg.spark.{Spark3Util, SparkExecutorCache, SparkSQLProperties}
import org.apache.spark.sql.SparkSession
import org.junit.jupiter.api.{DynamicTest, TestFactory}

import io.serac.spark.Settings
import io.serac.spark.history.Step.Stock
import io.serac.spark.support.{Answer, Checks, Failure, OlderHost, Outcome, TestSession}

/** Stock builds random tables, and both engines read them, as they are and as they were. */
class TableHistoryTest {
  private val Table = "ice.db.t"
  private val Steps = 14
  private val Variants = Seq(
    Map.empty[String, String],
    Map(Settings.BatchRows.key -> "37"),
    Map(Settings.DirectLocalRead.key -> "false"),
    Map(SparkSQLProperties.EXECUTOR_CACHE_DELETE_FILES_ENABLED -> "false")
  )

  @TestFactory
  def readsAgreeWithStock(): java.util.List[DynamicTest] = TableHistory.tests("1-3")(check)

  private def check(seed: Long): Unit = {
    val spark = TestSession.fresh()
    val history = TableHistory(seed, Steps)
    val random = new Random(~seed)
    TableHistory.explaining(history) {
      val snapshots = history.flatMap { entry =>
        TestSession.withSettings(spark, Stock)(entry.step.run(spark, Table))
        Option(Spark3Util.loadIcebergTable(spark, Table).currentSnapshot).map(_.snapshotId -> entry)
      }.distinctBy(_._1)
      compare(spark, random, s"SELECT * FROM $Table")
      Seq.fill(3)(read(random, Table, history.last)).foreach(compare(spark, random, _))
      for ((id, entry) <- random.shuffle(snapshots).take(2)) {
        compare(spark, random, read(random, s"$Table VERSION AS OF $id", entry))
      }
    }
  }

  private def read(random: Random, source: String, entry: TableHistory.Entry): String = {
    val lineage =
      if (entry.version >= 3) Seq("_row_id", "_last_updated_sequence_number") else Seq("id", "_pos")
    val metadata = Seq("_pos", "_file", "_spec_id") ++ lineage
    val fields =
      entry.columns.filter(_.children.nonEmpty).map(c => s"${c.name}.${c.children.last.name}")
    val columns = random.shuffle(entry.columns.map(_.name) ++ fields ++ metadata :+ "id").take(3)
    val conditions = Seq.fill(1 + random.nextInt(2))(Column.condition(random, entry.columns))
    val output = if (random.nextInt(5) == 0) "count(*), sum(id)" else columns.mkString(", ")
    s"SELECT $output FROM $source WHERE ${conditions.mkString(if (random.nextBoolean()) " AND "
      else " OR ")}"
  }

  private def compare(spark: SparkSession, random: Random, sql: String): Unit = {
    val settings = TestSession.Strict ++ Variants(random.nextInt(Variants.size))
    // Once an earlier test has started stock's cache, no setting turns it off.
    Option(SparkExecutorCache.get).foreach(_.invalidate(Table))
    (Outcome.of(spark, sql, Stock), Outcome.of(spark, sql, settings)) match {
      case (Failure(error), _) if OlderHost.isRunning => OlderHost.skip(s"$error")
      case (_, serac) if OlderHost.excuses(serac) => OlderHost.skip(sql)
      case (stock, serac) =>
        compare(
          sql,
          Checks.succeeded(s"stock on $sql", stock),
          Checks.succeeded(s"Serac on $sql", serac))
    }
  }

  private def compare(sql: String, stock: Answer, serac: Answer): Unit = {
    try Checks.sameAnswer(sql, stock, serac)
    catch { case failure: AssertionError => throw new AssertionError(s"$sql: $failure", failure) }
    Checks.check(serac.named("SeracScan").nonEmpty, s"no native scan in $sql:\n${serac.planText}")
  }
}
