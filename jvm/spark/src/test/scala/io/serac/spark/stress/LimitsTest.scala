package io.serac.spark.stress

import org.apache.spark.sql.SparkSession
import org.junit.jupiter.api.{Tag, Test}
import org.junit.jupiter.api.Assertions.assertTrue

import io.serac.spark.support.{Answer, Checks, Failure, Outcome, TestSession}

/**
 * `make limits`: doubles what cannot spill until each engine runs out of memory, and prints the
 * rows of the table in docs/operations.md. Serac must finish whatever stock does.
 */
@Tag("long")
class LimitsTest {
  import LimitsTest._

  sys.props("spark.executor.killOnFatalError.depth") = "0"
  private val spark = TestSession.fresh()
  spark.conf.unset(TestSession.Partitions)

  @Test
  def seracGetsAsFarAsStock(): Unit = {
    val chosen = Limits.filter(_.name.matches(sys.props.getOrElse("serac.limits", ".*")))
    val behind = chosen.filterNot(climb).map(_.name)
    assertTrue(chosen.nonEmpty && behind.isEmpty, s"stock gets further: ${behind.mkString(", ")}")
  }

  /** Returns whether Serac got as far as stock. */
  private def climb(limit: Limit): Boolean = {
    var (stock, serac) = (Seq.empty[Long], Seq.empty[Long]) // the sizes that each has finished
    for ((size, step) <- limit.sizes.zipWithIndex if step == stock.size.max(serac.size)) {
      run(spark, limit.setUp.map(_.replace("#", size.toString)))
      def attempt(finished: Seq[Long], settings: Map[String, String]) =
        Option.when(finished.size == step)(answer(limit, size, settings)).flatten
      val (actual, expected) =
        (attempt(serac, TestSession.Strict), attempt(stock, TestSession.Stock))
      actual.zip(expected).foreach { case (ours, theirs) => Checks.sameAnswer("", theirs, ours) }
      stock ++= expected.map(_ => size)
      serac ++= actual.map(_ => size)
    }
    def cells(finished: Seq[Long]) =
      Seq(finished.lastOption, limit.sizes.lift(finished.size)).map(_.fold("Not reached")(n =>
        f"$n%,d"))
    println((limit.name +: (cells(stock) ++ cells(serac))).mkString("| ", " | ", " |"))
    serac.size >= stock.size
  }

  private def answer(limit: Limit, size: Long, settings: Map[String, String]): Option[Answer] = {
    val outcome = Outcome.of(spark, limit.sql.replace("#", size.toString), settings)
    outcome match {
      case answer: Answer => Some(answer)
      case failure: Failure =>
        if (!failure.messages.matches("(?si).*memory.*")) throw failure.error
        None
    }
  }
}

object LimitsTest {

  /** `#` stands for the size. */
  private final case class Limit(
      name: String,
      first: Long,
      steps: Int,
      sql: String,
      setUp: Seq[String] = Nil) {
    val sizes: Seq[Long] = Seq.iterate(first, steps)(_ * 2)
  }

  private def run(spark: SparkSession, statements: Seq[String]): Unit =
    TestSession.withSettings(spark, TestSession.Lenient)(statements.foreach(spark.sql(_).collect()))

  private def table(rows: String, clauses: String = "") =
    Seq("DROP TABLE IF EXISTS t", s"CREATE TABLE t USING iceberg $clauses AS $rows")

  private def ids(count: String) = s"FROM range(0, $count, 1, 1)"

  private def text(bytes: String) = s"repeat(md5(string(id)), int($bytes div 32))"

  private def group(call: String) = s"SELECT $call ${ids("#")} GROUP BY id < 0"

  private def deleting(version: Int) = table(
    s"SELECT id, id % 1000 k ${ids("#")}",
    s"TBLPROPERTIES ('format-version' = $version, 'write.delete.mode' = 'merge-on-read', " +
      "'write.merge.mode' = 'merge-on-read')"
  )

  private val Limits = Seq(
    Limit("One group's `collect_list`, in longs", 4000000, 4, group("size(collect_list(id))")),
    Limit("The same, in strings of 1 KiB", 40000, 4, group(s"size(collect_list(${text("1024")}))")),
    Limit("One group's `collect_set`, in longs", 2000000, 4, group("size(collect_set(id))")),
    Limit("One group's `mode`, in longs", 2000000, 4, group("mode(greatest(id, 1))")),
    Limit("One group's exact `percentile`, in longs", 2000000, 4, group("percentile(id, 0.5)")),
    Limit(
      "A frame's `collect_list`, in values of 4 MiB",
      8,
      3,
      s"SELECT sum(n) FROM (SELECT size(collect_list(${text("4194304")}) OVER ()) n ${ids("#")})"),
    Limit(
      "A scanned value, in MiB",
      32,
      2,
      "SELECT sum(hash(s)) FROM t",
      table(s"SELECT ${text("# * 1048576")} s ${ids("1")}")),
    Limit(
      "Each of 24 sorted rows, in MiB",
      8,
      4,
      "SELECT sum(hash(lag)) FROM (SELECT lag(s) OVER (ORDER BY hash(id)) lag FROM (SELECT " +
        s"/*+ REPARTITION(1) */ id, ${text("# * 1048576")} s ${ids("24")}))"
    ),
    Limit(
      "Each of 12 joined rows of one key, in MiB",
      8,
      4,
      "SELECT /*+ MERGE(y) */ sum(hash(x.id, s)) FROM range(0, 2, 1, 1) x FULL JOIN " +
        s"(SELECT id div 99 k, ${text("# * 1048576")} s ${ids("12")}) y ON x.id div 9 = k"
    ),
    Limit(
      "Partitions that one task writes to",
      125,
      4,
      s"INSERT INTO t SELECT id % #, string(id) ${ids("# * 2")}",
      table(
        s"SELECT id k, string(id) s ${ids("0")}",
        "PARTITIONED BY (k) TBLPROPERTIES ('write.distribution-mode' = 'none')")
    ),
    Limit(
      "Position deletes read, in rows of one file",
      40000000,
      1,
      "SELECT count(k) FROM t",
      deleting(2) :+ "DELETE FROM t WHERE k % 2 = 0"),
    Limit(
      "A deletion vector read, in rows of one file",
      40000000,
      1,
      "SELECT count(k) FROM t",
      deleting(3) :+ "DELETE FROM t WHERE k % 2 = 0"),
    Limit(
      "Rows of one file that a `MERGE` updates",
      2000000,
      1,
      "MERGE INTO t USING (SELECT id FROM range(#)) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET k = 1",
      deleting(3)
    )
  )
}
