package io.serac.spark.sql

import scala.collection.mutable

import io.serac.spark.support.{Outcome, TestSession}
import io.serac.spark.support.Checks._

/** Compares the answers to a query. */
final class QueryCheck(twins: Twins, query: Statement) extends StatementCheck(twins.serac, query) {
  private val stockOutcomes = mutable.Map.empty[Map[String, String], Outcome]

  override def run(rerun: Rerun): Unit = {
    val semantic = rerun.semantic(query.sql)
    val stock = stockOutcomes.getOrElseUpdate(
      semantic,
      Outcome.of(twins.stock, query.sql, TestSession.Stock ++ semantic))
    def serac = onSerac(rerun)
    expectedCondition(rerun, stock) match {
      case Some(condition) => checkFailure(condition, stock, serac)
      case None =>
        val (expected, actual) = (succeeded("stock", stock), succeeded("Serac", serac))
        sameAnswer(query.sql, expected, actual)
        if (!fellBack && !query.has("anyplan") && (query.has("mixed") || !query.has("fallback"))) {
          native(actual)
        }
        if (rerun == Rerun.AsWritten) {
          checkPlan(actual.planText)
        }
    }
  }
}
