package io.serac.spark

import java.util.Locale

import org.apache.spark.network.util.JavaUtils
import org.apache.spark.sql.internal.SQLConf

/** A session setting, read anew for each query. */
final class Setting[T](val key: String, default: String, parse: String => T) {
  def apply(conf: SQLConf): T = {
    val text = conf.getConfString(key, default).trim
    try parse(text)
    catch {
      case cause: IllegalArgumentException =>
        throw new InvalidSettingException(s"'$text' is not a valid value for $key", cause)
    }
  }
}

final class InvalidSettingException(message: String, cause: Throwable)
    extends IllegalArgumentException(message, cause)

/** The value of a setting that can overrule a cost rule either way. */
sealed trait When

object When {
  case object Auto extends When
  case object Always extends When
  case object Never extends When

  def named(name: String): When =
    Seq(Auto, Always, Never).find(_.toString.equalsIgnoreCase(name)).getOrElse {
      throw new IllegalArgumentException("it must be auto, always or never")
    }
}

/** Every setting that a query reads. docs/settings.md describes them. */
object Settings {
  val Enabled: Setting[Boolean] = switch("enabled")
  val Strict: Setting[Boolean] = new Setting("spark.serac.strict", "false", _.toBoolean)
  val InexactMaths: Setting[Boolean] =
    new Setting("spark.serac.inexactMaths", "false", _.toBoolean)
  val DisabledOperators: Setting[Set[String]] = names("disabledOperators")
  val DisabledFunctions: Setting[Set[String]] = names("disabledFunctions")
  val BatchRows: Setting[Int] = new Setting(
    "spark.serac.batchRows",
    "4096",
    text => {
      require(text.toInt >= 1 && text.toInt <= 65536, "a batch has 1 to 65,536 rows")
      text.toInt
    }
  )

  val JvmInput: Setting[When] = new Setting("spark.serac.jvmInput", "auto", When.named)

  val SpillThreshold: Setting[Long] = bytes("memory.spillThreshold", "0")
  val Overdraft: Setting[Long] = bytes("memory.overdraft", "64m")
  val Ballast: Setting[Boolean] = switch("memory.ballast.enabled")

  val Writes: Setting[Boolean] = switch("write.enabled")

  val PrefetchBytes: Setting[Long] = bytes("scan.prefetch.maxBytes", "64m")
  val DirectLocalRead: Setting[Boolean] = switch("scan.directLocalRead")
  val PagePruning: Setting[Boolean] = switch("scan.pagePruning.enabled")
  val DictionaryPruning: Setting[Boolean] = switch("scan.dictionaryPruning.enabled")
  val BloomFilterPruning: Setting[Boolean] = switch("scan.bloomFilterPruning.enabled")
  val LateDecoding: Setting[Boolean] = switch("scan.lateDecoding.enabled")

  val JoinReorder: Setting[Boolean] = switch("joinReorder.enabled")
  val BuildFirst: Setting[Boolean] = switch("buildFirst.enabled")
  val LargeBroadcasts: Setting[Boolean] = switch("broadcast.large.enabled")
  val SharedTables: Setting[Boolean] = switch("broadcast.sharing.enabled")
  val BroadcastBytes: Setting[Long] = bytes("broadcast.maxBytes", "256m")
  val RuntimeFilters: Setting[Boolean] = switch("runtimeFilter.enabled")

  val DenseKeys: Setting[Boolean] = switch("hashTable.denseKeys.enabled")
  val PackedKeys: Setting[Boolean] = switch("hashTable.packedKeys.enabled")
  val Prefetch: Setting[Boolean] = switch("hashTable.prefetch.enabled")
  val TablePartitioning: Setting[Boolean] = switch("hashTable.partitioning.enabled")
  val PassThrough: Setting[Boolean] = switch("aggregate.passThrough.enabled")

  val DirectShuffle: Setting[Boolean] = switch("shuffle.direct.enabled")
  val TaskSizing: Setting[Boolean] = switch("taskSizing.enabled")

  private def switch(name: String): Setting[Boolean] =
    new Setting(s"spark.serac.$name", "true", _.toBoolean)

  private def bytes(name: String, default: String): Setting[Long] =
    new Setting(s"spark.serac.$name", default, JavaUtils.byteStringAsBytes)

  /** A comma-separated list, in lower case. */
  private def names(name: String): Setting[Set[String]] = new Setting(
    s"spark.serac.$name",
    "",
    _.toLowerCase(Locale.ROOT).split(',').map(_.trim).filter(_.nonEmpty).toSet
  )
}
