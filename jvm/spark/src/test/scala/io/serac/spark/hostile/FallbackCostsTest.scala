package io.serac.spark.hostile

import org.apache.iceberg.DataFiles
import org.apache.iceberg.spark.Spark3Util
import org.apache.spark.sql.Row
import org.junit.jupiter.api.{Tag, Test}
import org.junit.jupiter.api.Assertions.{assertEquals, assertTrue}

import io.serac.spark.Settings
import io.serac.spark.support.TestSession

/**
 * `make bench-fallbacks`: prints Serac's CPU time over stock's where Spark does most of the work.
 * The engines take turns, and the least of each one's runs counts.
 */
@Tag("long")
class FallbackCostsTest {
  private val Rounds = sys.props.getOrElse("serac.rounds", "7").toInt

  private val spark = TestSession.fresh()
  spark.conf.unset(TestSession.Partitions)
  private val meter = new Meter(spark, mostSeconds = 60)

  private def compare(name: String, settings: (String, String)*)(
      run: Map[String, String] => Run): Unit =
    if (name.matches(sys.props.getOrElse("serac.fallbacks", ".*"))) {
      val (stock, serac) =
        Seq.fill(Rounds)((run(TestSession.Stock), run(TestSession.Lenient ++ settings))).unzip
      assertEquals(stock.map(run => Right(run.answer.merge)), serac.map(_.answer), name)
      assertTrue(serac.forall(_.isNative), name)
      val (theirs, ours) = (stock.minBy(_.seconds), serac.minBy(_.seconds))
      println(f"${ours.seconds / theirs.seconds}%.2f of stock's ${theirs.seconds}%.3f s: $name")
    }

  @Test
  def expressions(): Unit = {
    def table(name: String, columns: String, rows: Int) = spark.sql(
      s"CREATE TABLE $name USING iceberg AS SELECT id % 100 k, $columns FROM range(0, $rows, 1, 2)")
    table("words", "concat('word ', id) s, string(id % 50) few", 2000000)
    table("texts", "repeat(concat('text ', id), 100) s", 200000)
    table(
      "nested",
      "sequence(id, id + 9) a, map('x', string(id), 'y', 'z') m, struct(id, string(id) s) r",
      400000)
    spark.udf.register("same", (text: String) => text)
    spark.udf.register("plus", (number: Long, step: Int) => number + step)
    spark.udf.register("total", (numbers: Seq[Long]) => numbers.sum)
    spark.udf.register("second", (row: Row) => row.getString(1))
    def eight(call: String) = (1 to 8).map(i => call.replace("#", i.toString)).mkString(", ")
    for ((off, results, table) <- Seq(
        ("", "sum(hash(same(s)))", "words"),
        ("", "sum(hash(same(few)))", "words"),
        ("", "max(same(s))", "texts"),
        ("", eight("sum(plus(k, #))"), "words"),
        ("", "sum(total(a)), max(second(r))", "nested"),
        ("substring", eight("max(substring(s, #, 3))"), "words"),
        ("substring", eight("max(substring(s, #, 3))"), "texts"),
        ("concat", "sum(octet_length(concat(s, s, s)))", "texts"),
        ("reverse", "sum(element_at(reverse(a), 2))", "nested"),
        ("size", eight("sum(size(slice(a, #, 9)))"), "nested"),
        ("transform", "sum(array_max(transform(a, e -> e + k)))", "nested"),
        ("map_values", "sum(size(map_values(m)))", "nested"),
        ("sequence", "sum(size(sequence(k, k + 200)))", "nested"),
        ("size", "sum(size(array_repeat(k, 200)))", "nested")
      )) {
      val sql = s"SELECT $results FROM $table GROUP BY k"
      compare(s"$sql; without '$off'", Settings.DisabledFunctions.key -> off)(meter.run(sql, _))
    }
  }

  /** The files exist only in the manifests. Each call expires one snapshot. */
  @Test
  def maintenance(): Unit = for ((files, partitions) <- Seq((10, 200), (10, 4), (2000, 4))) {
    spark.conf.set(TestSession.Partitions, partitions.toLong)
    val name = s"db.files_${files}_$partitions"
    spark.sql(s"CREATE TABLE $name (id INT) USING iceberg")
    val table = Spark3Util.loadIcebergTable(spark, s"ice.$name")
    var snapshots = 2 * Rounds + 10
    for (snapshot <- 1 to snapshots) {
      (1 to files).foldLeft(table.newFastAppend()) { (append, file) =>
        append.appendFile(DataFiles.builder(table.spec).withRecordCount(1).withFileSizeInBytes(9)
          .withPath(s"${table.location}/data/$snapshot-$file.parquet").build())
      }.commit()
    }
    def call(procedure: String)(arguments: => String) =
      compare(s"$procedure on $files files a snapshot, in $partitions partitions")(meter.measure(_)(
        spark.sql(s"CALL system.$procedure(table => '$name', $arguments)").collect().mkString))
    call("remove_orphan_files")("dry_run => true")
    call("expire_snapshots") {
      snapshots -= 1
      s"older_than => TIMESTAMP '9999-01-01', retain_last => $snapshots"
    }
  }
}
