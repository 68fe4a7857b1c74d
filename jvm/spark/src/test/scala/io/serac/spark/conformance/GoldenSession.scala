package io.serac.spark.conformance

import java.nio.file.Path

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.expressions.{Cast, ScalaUDF}
import org.apache.spark.sql.types.StringType

import io.serac.spark.Settings
import io.serac.spark.support.TestSession

/** Sessions with the tables and functions that Spark's golden files take for granted. */
final class GoldenSession(folder: Path) {
  private val Optimizer = "org.apache.spark.sql.catalyst.optimizer"
  private val Base = Map(
    "spark.sql.session.timeZone" -> "America/Los_Angeles",
    "spark.sql.shuffle.partitions" -> "4",
    "spark.sql.scripting.enabled" -> "true",
    "spark.sql.collation.schemaLevel.enabled" -> "true",
    "spark.sql.timeType.enabled" -> "true",
    // Without these, the planner would answer most queries itself.
    "spark.sql.optimizer.excludedRules" ->
      s"$Optimizer.ConstantFolding,$Optimizer.ConvertToLocalRelation",
    Settings.JvmInput.key -> "always"
  )

  private val Wisconsin =
    ("unique1 unique2 two four ten twenty hundred thousand twothousand fivethous tenthous odd even"
      .split(' ').map(_ + " INT") ++ Seq("stringu1", "stringu2", "string4").map(_ + " STRING"))
      .mkString(", ")
  private val Samples =
    Seq(
      ("aggtest", "agg", "a INT, b FLOAT"),
      ("onek", "onek", Wisconsin),
      ("tenk1", "tenk", Wisconsin))

  private val root = TestSession.fresh().newSession()

  for ((table, file, columns) <- Samples) {
    root.read.schema(columns).option("sep", "\t")
      .csv(folder.resolve(s"test-data/postgresql/$file.data").toString).write.saveAsTable(table)
  }
  root.range(1, 101, 1, 1).selectExpr(
    "int(id) key",
    "string(id) value").write.saveAsTable("testdata")

  private val standing = tables

  private def tables = root.sessionState.catalog.externalCatalog.listTables("default").toSet

  def run[T](file: GoldenFile)(body: SparkSession => T): T = {
    val spark = root.newSession()
    SparkSession.setActiveSession(spark)
    (Base ++ file.settings).foreach { case (key, value) => spark.conf.set(key, value) }
    register(spark)
    try body(spark)
    finally dropLeftovers()
  }

  private def register(spark: SparkSession): Unit = {
    spark.udf.register("booleq", (left: Boolean, right: Boolean) => left == right)
    spark.udf.register("boolne", (left: Boolean, right: Boolean) => left != right)
    spark.udf.register("vol", (text: String) => text)
    spark.sessionState.functionRegistry.createOrReplaceTempFunction(
      "udf",
      arguments => {
        val text = Seq(Cast(arguments.head, StringType))
        val same =
          ScalaUDF((value: String) => value, StringType, text, Seq(None), None, Some("udf"))
        Cast(same, arguments.head.dataType)
      },
      "scala_udf"
    )
  }

  private def dropLeftovers(): Unit = {
    val catalog = root.sessionState.catalog.externalCatalog
    (tables -- standing).foreach(catalog.dropTable("default", _, true, true))
    catalog.listFunctions("default", "*").foreach(catalog.dropFunction("default", _))
    catalog.listDatabases().filter(_ != "default").foreach(catalog.dropDatabase(_, true, true))
    root.sessionState.catalog.globalTempViewManager.clear()
    root.catalog.clearCache()
  }
}
