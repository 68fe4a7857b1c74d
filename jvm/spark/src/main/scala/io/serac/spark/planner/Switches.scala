package io.serac.spark.planner

import java.util.Locale

import scala.collection.compat._

import org.apache.spark.sql.internal.SQLConf

import io.serac.spark.Settings
import io.serac.spark.planner.convert.Operators

/** `spark.serac.disabledOperators`. */
private[planner] object Switches {

  /** What EXPLAIN calls the nodes that are not named after a class of Spark's. */
  private val OtherNames = Seq(
    "BatchInput",
    "BatchScan",
    "CacheScan",
    "Draw",
    "Exchange",
    "FileScan",

    "Limit",
    "MicroBatchScan",
    "Scan",
    "Sessions",
    "ShuffleScan",
    "TopK")

  /** All that can be turned off. */
  lazy val names: Set[String] = (Operators.names ++ OtherNames).map(plain).toSet

  /** A name in lower case, without "Serac". */
  def plain(name: String): String = name.toLowerCase(Locale.ROOT).stripPrefix("serac")

  /** Says so if an operator is turned off by any of its names. */
  def whyOff(conf: SQLConf, names: String*): Option[String] = {
    val disabled = Settings.DisabledOperators(conf).map(plain)
    Option.when(names.map(plain).exists(disabled))(
      s"it is turned off by ${Settings.DisabledOperators.key}")
  }
}
