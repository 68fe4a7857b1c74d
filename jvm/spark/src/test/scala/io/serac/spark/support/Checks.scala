package io.serac.spark.support

import org.apache.spark.sql.SparkSession

/** Assertions on outcomes. Their messages say what each engine did. */
object Checks {
  private val FloatAggregate =
    """(?i)(sum|avg|mean|std\w*|var\w*|covar_\w+|corr|regr_\w+|skewness|kurtosis)\s*\(""".r

  def check(condition: Boolean, message: => String): Unit =
    if (!condition) throw new AssertionError(message)

  def succeeded(engine: String, outcome: Outcome): Answer = outcome match {
    case answer: Answer => answer
    case Failure(error) => throw new AssertionError(s"$engine failed: $error", error)
  }

  def failed(engine: String, outcome: Outcome): Failure = outcome match {
    case failure: Failure => failure
    case answer: Answer =>
      throw new AssertionError(s"$engine should fail, but gave ${answer.rows.take(5)}")
  }

  def sameAnswer(sql: String, stock: Answer, serac: Answer): Unit = {
    check(stock.schema == serac.schema, s"stock has ${stock.schema} and Serac ${serac.schema}")
    Rows.difference(
      stock.rows,
      serac.rows,
      stock.ordered,
      FloatAggregate.findFirstIn(sql).isDefined)
      .foreach(difference => throw new AssertionError(difference))
  }

  def sameError(stock: Failure, serac: Failure): Unit =
    if (stock.error.getClass != serac.error.getClass || stock.condition != serac.condition) {
      throw new AssertionError(
        s"stock raised ${stock.error}\nSerac raised ${serac.error}",
        serac.error)
    }

  def native(serac: Answer): Unit =
    check(serac.nativeNodes.nonEmpty, s"the plan has no Serac node:\n${serac.planText}")

  /** Checks that a query runs under strict mode with stock's answer, and returns Serac's. */
  def nativeLikeStock(spark: SparkSession, sql: String, settings: (String, String)*): Answer = {
    val stock = succeeded("stock", Outcome.of(spark, sql, TestSession.Stock ++ settings))
    val serac = succeeded("Serac", Outcome.of(spark, sql, TestSession.Strict ++ settings))
    sameAnswer(sql, stock, serac)
    native(serac)
    serac
  }
}
