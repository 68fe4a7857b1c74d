package io.serac.spark.expressions

import org.apache.spark.unsafe.types.UTF8String

/** How Spark 3.5 changes the case of letters: always by Java's rules. */
private object LetterCases {
  def usesIcu: Boolean = false

  def upper(text: UTF8String, icu: Boolean): UTF8String = text.toUpperCase

  def lower(text: UTF8String, icu: Boolean): UTF8String = text.toLowerCase

  def title(text: UTF8String, icu: Boolean): UTF8String = text.toLowerCase.toTitleCase

  def isCased(code: Int): Boolean =
    Character.isUpperCase(code) || Character.isLowerCase(code) || Character.isTitleCase(code)

  /** Only ICU's rules ask. */
  def isIgnorable(code: Int): Boolean = false
}
