package io.serac.spark.planner

import java.util.Locale

import scala.collection.compat._

import org.apache.spark.sql.internal.SQLConf

import io.serac.spark.Settings

/** `spark.serac.disabledOperators`. */
private[planner] object Switches {

  /** Says so if an operator is turned off by any of its names, with or without "Serac". */
  def whyOff(conf: SQLConf, names: String*): Option[String] = {
    val disabled = Settings.DisabledOperators(conf).map(_.stripPrefix("serac"))
    val isOff = names.exists(name => disabled(name.toLowerCase(Locale.ROOT).stripPrefix("serac")))
    Option.when(isOff)(s"it is turned off by ${Settings.DisabledOperators.key}")
  }
}
