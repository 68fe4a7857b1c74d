package io.serac.spark.planner.explain

import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.unsafe.types.UTF8String

import io.serac.spark.{Setting, Settings}
import io.serac.spark.expressions.Functions
import io.serac.spark.planner.Switches
import io.serac.spark.planner.convert.{Aggregates, Windows}

/**
 * Finds the names in a session's settings that mean nothing to Serac. They are no errors, since one
 * file of settings may serve several releases.
 */
private object Misspellings {
  private val MostTypos = 4

  private lazy val functions = (Functions.switches ++ Aggregates.names ++ Windows.names).toSet

  /** A sentence for each. */
  def in(conf: SQLConf): Iterable[String] = keys(conf) ++
    listed(conf, Settings.DisabledOperators, "operator")(Switches.plain, Switches.names) ++
    listed(conf, Settings.DisabledFunctions, "function")(identity, functions)

  private def keys(conf: SQLConf): Iterable[String] = for {
    key <- conf.getAllConfs.keys
    if key.startsWith(Settings.Prefix) && !key.startsWith(Settings.TestPrefix) &&
      !Settings.all.exists(_.key == key)
  } yield s"Serac has no setting $key, so it is ignored.${hint(key, Settings.all.map(_.key))}"

  private def listed(conf: SQLConf, setting: Setting[Set[String]], kind: String)(
      plain: String => String,
      known: => Set[String]): Iterable[String] =
    setting(conf).filterNot(name => known(plain(name))).map { name =>
      s"Serac has no native $kind $name, so it is ignored in ${setting.key}." +
        hint(plain(name), known)
    }

  private def hint(written: String, known: Iterable[String]): String = {
    val text = UTF8String.fromString(written)
    val (edits, nearest) =
      known.map(name => (UTF8String.fromString(name).levenshteinDistance(text), name)).min
    if (edits <= MostTypos.min(written.length / 2)) s" Did you mean $nearest?" else ""
  }
}
