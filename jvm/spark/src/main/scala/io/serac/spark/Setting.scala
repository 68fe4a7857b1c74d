package io.serac.spark

import org.apache.spark.sql.internal.SQLConf

/** A session setting, read anew for each query. Its `meaning` goes in a `section` of the manual. */
final class Setting[T](
    val key: String,
    val default: String,
    val section: String,
    val meaning: String,
    parse: String => T) {
  def apply(conf: SQLConf): T = parsed(conf.getConfString(key, default))

  /** No text means the default, since Spark checks that too when it expands an unset variable. */
  def parsed(text: String): T =
    try parse(if (text.isBlank) default else text.trim)
    catch {
      case cause: IllegalArgumentException =>
        val rule = cause.getMessage.stripPrefix("requirement failed: ")
        throw new InvalidSettingException(s"'$text' is not a valid value for $key: $rule", cause)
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
