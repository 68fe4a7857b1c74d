package io.serac.spark.expressions

import com.ibm.icu.lang.{UCharacter, UProperty}
import org.apache.spark.sql.catalyst.util.CollationFactory.UTF8_BINARY_COLLATION_ID
import org.apache.spark.sql.catalyst.util.CollationSupport
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.unsafe.types.UTF8String

/** How Spark 4 changes the case of letters: by ICU's rules, or by Java's. */
private object LetterCases {
  def usesIcu: Boolean = SQLConf.get.getConf(SQLConf.ICU_CASE_MAPPINGS_ENABLED)

  def upper(text: UTF8String, icu: Boolean): UTF8String =
    CollationSupport.Upper.exec(text, UTF8_BINARY_COLLATION_ID, icu)

  def lower(text: UTF8String, icu: Boolean): UTF8String =
    CollationSupport.Lower.exec(text, UTF8_BINARY_COLLATION_ID, icu)

  def title(text: UTF8String, icu: Boolean): UTF8String =
    CollationSupport.InitCap.exec(text, UTF8_BINARY_COLLATION_ID, icu)

  def isCased(code: Int): Boolean = UCharacter.hasBinaryProperty(code, UProperty.CASED)

  def isIgnorable(code: Int): Boolean = UCharacter.hasBinaryProperty(code, UProperty.CASE_IGNORABLE)
}
