package io.serac.spark.expressions

import org.apache.spark.sql.internal.SQLConf
import org.junit.jupiter.api.Assertions.{assertEquals, assertFalse}
import org.junit.jupiter.api.Test

import io.serac.spark.Settings
import io.serac.spark.support.TestSession

/** Values reach an expression that Spark evaluates, and come back, unchanged. */
class CrossingTest {
  private val spark = TestSession.fresh()
  spark.conf.set(Settings.DisabledFunctions.key, "coalesce,repeat,array,named_struct")
  private val columns = Columns.standard(spark)
    .define("v = parse_json('1'), parse_json('{\"a long enough key\": [2.5]}'), NULL")

  private def check(trial: Trial): Unit = {
    assertFalse(Functions.hostReasons(trial.expression, SQLConf.get).isEmpty, trial.expression.sql)
    assertEquals(Nil, TrialCheck.differences(trial), trial.expression.sql)
  }

  @Test
  def everyType(): Unit =
    for {
      mode <- Seq("CODEGEN_ONLY", "NO_CODEGEN")
      name <- columns.byName.keys
      sql <- Seq(s"coalesce($name, ${name}2)", s"array(named_struct('a', $name))")
    } TestSession.withSettings(spark, Map(SQLConf.CODEGEN_FACTORY_MODE.key -> mode)) {
      check(columns.trial(sql, mostRows = 200))
    }

  /** They pass the room that earlier batches suggest, and then what one reply may hold. */
  @Test
  def resultsWhoseSizesJump(): Unit = {
    val sized = columns.define("times = 0, 1, 13, 700000, 2, 900000, 5000")
    check(sized.trial("md5(repeat(string(times2), times))"))
  }
}
