package io.serac.spark.history

import org.apache.iceberg.spark.SparkSQLProperties
import org.apache.spark.sql.SparkSession

import io.serac.spark.cases.TableSteps
import io.serac.spark.support.TestSession

/** One change to a table. It runs under the session's settings, and so on either engine. */
sealed trait Step {
  def run(spark: SparkSession, table: String): Unit
}

object Step {

  /** Stands for the table in a step's text. */
  val Table: String = "{table}"

  /** Stock's cache keeps equality keys in the types of the first query that read them. */
  val Stock: Map[String, String] =
    TestSession.Stock + (SparkSQLProperties.EXECUTOR_CACHE_ENABLED -> "false")

  /** With `writes`, the statement writes files, and does not just change metadata. */
  final case class Sql(text: String, writes: Boolean = true) extends Step {
    override def run(spark: SparkSession, table: String): Unit =
      spark.sql(text.replace(Table, table)).collect(): Unit
  }

  /** Commits a query's rows as equality deletes, as [[TableSteps.deleteEqual]] does. */
  final case class DeleteEqual(query: String, partition: Option[Int]) extends Step {
    override def run(spark: SparkSession, table: String): Unit =
      TableSteps.deleteEqual(spark, table, query.replace(Table, table), partition)
  }
}
