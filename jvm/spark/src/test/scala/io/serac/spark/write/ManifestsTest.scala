package io.serac.spark.write

import scala.collection.compat._
import scala.jdk.CollectionConverters._

import org.apache.iceberg.{PartitionSpec, Schema, Table}
import org.apache.iceberg.expressions.Expressions.{bucket, day, hour, month, truncate, year}
import org.apache.iceberg.expressions.{Expressions, Term}
import org.apache.iceberg.hadoop.HadoopTables
import org.apache.iceberg.spark.Spark3Util
import org.apache.iceberg.types.Types
import org.junit.jupiter.api.Assertions.{assertEquals, assertFalse, assertTrue}
import org.junit.jupiter.api.{Test, TestInstance}

import io.serac.spark.support.{Plans, TestSession, Writes}

/** The same statements leave the same manifest entries and Parquet schemas as on stock. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ManifestsTest {
  private val spark = TestSession.fresh()
  private val awkward = AwkwardRows.create(spark)
  private val numbers = new Schema(
    Types.NestedField.optional(1, "id", Types.LongType.get),
    Types.NestedField.optional(2, "part", Types.StringType.get))
  private val hadoop = spark.sparkContext.hadoopConfiguration
  private var tableCount = 0

  /** A table for each engine. Statements call it `$t`. */
  private final class Twins(schema: Schema, properties: (String, String)*) {
    val Seq(stock, serac) = Seq.fill(2) {
      tableCount += 1
      val location = s"${spark.conf.get(TestSession.Warehouse)}/db/t$tableCount"
      val all = (Map("format-version" -> "3") ++ properties).asJava
      new HadoopTables(hadoop).create(schema, PartitionSpec.unpartitioned, all, location)
      s"t$tableCount"
    }: @unchecked

    def load(name: String): Table = Spark3Util.loadIcebergTable(spark, s"ice.db.$name")

    def alter(change: Table => Unit): Twins = {
      Seq(stock, serac).map(load).foreach(change)
      this
    }

    def partitionBy(terms: Term*): Twins = alter { table =>
      terms.foldLeft(table.updateSpec)(_.addField(_)).commit()
    }

    def write(sql: String, settings: (String, String)*): Twins = {
      TestSession.withSettings(spark, settings.toMap) {
        TestSession.setUp(spark, sql.replace("$t", stock))
      }
      Writes.natively(spark, settings: _*)(spark.sql(sql.replace("$t", serac)))
      val (expected, actual) = (new Entries(load(stock), hadoop), new Entries(load(serac), hadoop))
      assertFalse(expected.dataFiles.isEmpty)
      assertSame(expected.dataFiles, actual.dataFiles)
      assertSame(expected.deleteFiles, actual.deleteFiles)
      this
    }

    def copyAwkward(settings: (String, String)*): Twins =
      write("INSERT INTO $t SELECT * FROM awkward", settings: _*)
  }

  private def assertSame(expected: Seq[String], actual: Seq[String]): Unit =
    expected.zipAll(actual, "", "").foreach { case (stock, serac) =>
      stock.linesIterator.zipAll(serac.linesIterator, "", "").foreach { case (wanted, found) =>
        assertEquals(wanted, found, stock.linesIterator.nextOption().orNull)
      }
    }

  private def refs(names: String*): Seq[Term] = names.map(Expressions.ref[AnyRef](_))

  @Test
  def metricsModes(): Unit = {
    val metrics = "write.metadata.metrics"
    new Twins(
      awkward,
      "write.parquet.compression-codec" -> "gzip",
      "write.parquet.compression-level" -> "BEST_SPEED"
    ).copyAwkward()
    new Twins(
      awkward,
      s"$metrics.default" -> "full",
      s"$metrics.column.i" -> "none",
      s"$metrics.column.d" -> "counts",
      s"$metrics.column.s.inner.text" -> "truncate(1)",
      s"$metrics.column.bytes" -> "truncate(1)",
      "write.parquet.stats-enabled.column.l" -> "false",
      "write.parquet.stats-enabled.column.f" -> "false",
      "write.parquet.bloom-filter-enabled.column.s.inner.n" -> "true",
      "write.parquet.compression-codec" -> "snappy"
    ).copyAwkward()
    new Twins(awkward, s"$metrics.max-inferred-column-defaults" -> "5")
      .alter(_.replaceSortOrder.asc("text").commit())
      .copyAwkward("spark.sql.iceberg.distribution-mode" -> "none")
  }

  @Test
  def transforms(): Unit = {
    val identities = Seq("flag", "i", "l", "f", "d", "small", "wide", "day", "ts", "ntz", "text")
    val buckets = Seq("i", "l", "small", "wide", "day", "ts", "text", "bytes", "uuid", "fixed")
    val truncated = Seq("i", "l", "small", "medium", "wide", "text", "bytes", "s.inner.text")
    val specs = Seq[Seq[Term]](
      refs(identities ++ Seq("bytes", "uuid", "fixed", "s.inner.n"): _*),
      buckets.map(bucket[AnyRef](_, 1000)) ++
        Seq(year[AnyRef]("day"), month[AnyRef]("ts"), hour[AnyRef]("ntz")),
      truncated.map(truncate[AnyRef](_, 10)) ++
        Seq(month[AnyRef]("day"), day[AnyRef]("ts"), year[AnyRef]("ntz"))
    )
    for (terms <- specs) {
      new Twins(awkward).partitionBy(terms: _*).copyAwkward(
        "spark.sql.session.timeZone" -> "Asia/Kathmandu",
        "spark.sql.iceberg.distribution-mode" -> "none")
    }
  }

  @Test
  def voidFieldsAndRolling(): Unit = {
    val insert = "INSERT INTO $t SELECT id, string(id % 2) FROM range(0, 2400, 1, 1)"
    new Twins(numbers, "format-version" -> "1", "write.target-file-size-bytes" -> "1")
      .partitionBy(truncate[AnyRef]("id", 100) +: refs("part"): _*)
      .alter(_.updateSpec.removeField(truncate[AnyRef]("id", 100)).commit())
      .write(insert)
      .alter(_.updateSpec.removeField("part").commit())
      .write(insert)
  }

  /** Two data files in one partition, and one of an earlier spec. */
  private def withDeletes(properties: (String, String)*): Twins = {
    val twins = new Twins(numbers, properties :+ "write.delete.mode" -> "merge-on-read": _*)
    def fill(from: Int, to: Int) = for (name <- Seq(twins.stock, twins.serac)) {
      TestSession.setUp(spark, s"INSERT INTO $name SELECT id, 'é' FROM range($from, $to, 1, 1)")
    }
    fill(0, 140000)
    twins.partitionBy(refs("part"): _*)
    Seq(140000, 140100).foreach(from => fill(from, from + 100))
    twins.write("DELETE FROM $t WHERE id % 50 = 7 OR id < 9000 AND id % 2 = 0")
  }

  @Test
  def positionDeletesAndTheirUpgrade(): Unit = {
    withDeletes("format-version" -> "2", "write.delete.granularity" -> "file")
      .write("DELETE FROM $t WHERE id % 140000 = 8")
    withDeletes("format-version" -> "2", "write.delete.granularity" -> "partition")
      .alter(_.updateProperties.set("format-version", "3").commit())
      .write("DELETE FROM $t WHERE id % 140000 = 9")
      .write("DELETE FROM $t WHERE id + 0 BETWEEN 60000 AND 70000")
  }

  @Test
  def unclusteredRowsFailAsOnStock(): Unit = {
    val twins = new Twins(numbers, "write.spark.fanout.enabled" -> "false")
      .partitionBy(refs("part"): _*)
    def failure(name: String, mode: Map[String, String]) = TestSession.withSettings(spark, mode) {
      val rows = spark.range(0, 3, 1, 1).selectExpr("id", "string(id % 2) part")
      val write = rows.writeTo(name).option("use-table-distribution-and-ordering", "false")
      scala.util.Try(write.append()).failed.get
    }
    val stock = failure(twins.stock, TestSession.Stock)
    var serac: Throwable = null
    val plans = Writes.capture(spark) { serac = failure(twins.serac, TestSession.Strict) }
    assertTrue(plans.nonEmpty && plans.forall(_.isNative))
    assertEquals(stock.getClass, serac.getClass)
    assertEquals(stock.getCause.getClass, serac.getCause.getClass)
    assertEquals(stock.getCause.getMessage, serac.getCause.getMessage)
  }

  @Test
  def whatCannotBeHonouredIsNamed(): Unit = {
    val twins = new Twins(awkward)
    val table = twins.load(twins.serac)
    for ((key, value, reason) <- Seq(
        ("write.parquet.compression-codec", "lz4", "compression-codec is lz4"),
        ("write.parquet.page-size-bytes", "0", "page-size-bytes is 0"),
        ("write.parquet.shred-variants", "true", "column v is to be shredded"),
        ("write.format.default", "avro", "written as AVRO")
      )) {
      table.updateProperties.set(key, value).commit()
      val reasons = Plans.fallbacks(spark, s"INSERT INTO ${twins.serac} SELECT * FROM awkward")
      assertTrue(reasons.exists(_.contains(reason)), reasons.toString)
      table.updateProperties.remove(key).commit()
    }
  }
}
