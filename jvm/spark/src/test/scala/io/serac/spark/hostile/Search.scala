package io.serac.spark.hostile

import org.apache.spark.sql.SparkSession
import org.junit.jupiter.api.Assertions.assertTrue

import io.serac.spark.Settings
import io.serac.spark.support.TestSession

/** A session with Spark's default planner, over tables of up to `largestRows` rows. */
final class Search(largestRows: Int) {
  val spark: SparkSession = TestSession.fresh()
  spark.conf.unset(TestSession.Partitions)
  spark.conf.set(Settings.Cache.key, "false") // or a repeated run would cost less
  spark.udf.register("same", (text: String) => text)

  val tables = new Tables(spark, largestRows)
  val meter = new Meter(spark, mostSeconds = 20)

  def judge(query: Query): Judge = new Judge({ (settings, scale) =>
    tables.write(query.tables, scale)
    val run = meter.run(query.sql.replace("#", scale.toString), settings)
    if (sys.props.contains("serac.verbose")) println(s"$settings x$scale: $run")
    run
  })

  /** Prints each verdict but clean ones as it comes. Fails on a fault, or if many are void. */
  def require(seeds: Seq[Int])(verdictOf: (Int, Judge) => Verdict): Unit = {
    val verdicts = seeds.map { seed =>
      val query = Query.drawn(seed, tables)
      val verdict = verdictOf(seed, judge(query))
      if (verdict != Clean) println(s"Seed $seed: $verdict\n  ${query.sql}")
      verdict
    }
    val faulty = seeds.zip(verdicts).collect { case (seed, _: Fault) => seed }
    val clean = verdicts.count(_ == Clean)
    println(s"Of ${seeds.size} queries, $clean are clean and ${faulty.size} show faults")
    assertTrue(faulty.isEmpty, s"these seeds show faults: ${faulty.mkString(",")}")
    assertTrue(clean >= 0.9 * seeds.size, "too few queries were compared")
  }
}
