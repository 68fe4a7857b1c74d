package io.serac.spark.tpcds

import java.nio.file.Files

import scala.jdk.CollectionConverters._
import scala.util.Using

import org.apache.spark.sql.{DataFrame, SparkSession}
import org.apache.spark.sql.functions.col

import io.serac.spark.support.TestSession

/** Tiny TPC-DS tables, each written when a statement first names it. `make` generates the rows. */
final class TpcdsTables(partitioned: Boolean) {
  import TpcdsTables._

  val spark: SparkSession = TestSession.fresh()

  def prepare(sql: String): Unit =
    "\\w+".r.findAllIn(
      sql).distinct.filter(Names).filterNot(spark.catalog.tableExists).foreach(create)

  private def create(table: String): Unit = TestSession.withSettings(spark, TestSession.Stock) {
    val writer = rows(table).writeTo(table).using("iceberg")
    DateKeys.get(table).filter(_ => partitioned).foreach(key => writer.partitionedBy(col(key)))
    writer.create()
  }

  private def rows(table: String): DataFrame = {
    val all = spark.read.parquet(Folder.resolve(s"$table.parquet").toString)
    val renamed = all.withColumnRenamed("c_last_review_date_sk", "c_last_review_date")
    // Demographics have two million rows at any scale, so the keys are folded onto the first few.
    val folded = renamed.columns.filter(_.endsWith("cdemo_sk")).map(key => key -> col(key) % People)
    val dated = DateKeys.get(table).map(key => key -> (col(key) - col(key) % DaysPerPartition))
    val changed = renamed.withColumns((folded ++ dated).toMap)
    if (table == "customer_demographics") changed.where(col("cd_demo_sk") < People) else changed
  }
}

private object TpcdsTables {
  private val Folder = TestSession.Root.resolve("build/tpcds")
  private val People = 20000

  /** Dates are rounded down, since a file for every day would make the tests slow. */
  private val DaysPerPartition = 29

  private val DateKeys = Map(
    "catalog_returns" -> "cr_returned_date_sk",
    "catalog_sales" -> "cs_sold_date_sk",
    "inventory" -> "inv_date_sk",
    "store_returns" -> "sr_returned_date_sk",
    "store_sales" -> "ss_sold_date_sk",
    "web_returns" -> "wr_returned_date_sk",
    "web_sales" -> "ws_sold_date_sk"
  )

  private lazy val Names: Set[String] = Using.resource(Files.list(Folder)) { files =>
    files.iterator.asScala.map(_.getFileName.toString.stripSuffix(".parquet")).toSet
  }
}
