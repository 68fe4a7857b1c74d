package io.serac.spark.expressions

import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.serac.JsonSettings
import org.apache.spark.sql.types.BinaryType

import io.serac.spark.expressions.Terms.constant

/** What one of Spark's parsers accepts, as the bits of json_reader.h. */
private object JsonDialect {
  val Standard = 0
  val SingleQuotes = 1
  val RawControls = 2
  val NonNumbers = 4
  val MoreSyntax = 8
  val FromBytes = 16
  val UniqueNames = 32

  /** That of the functions which take no options. */
  val Hive: Int = SingleQuotes | RawControls

  def of(settings: JsonSettings): Int = bits(
    SingleQuotes -> settings.allowsSingleQuotes,
    RawControls -> settings.allowsRawControls,
    NonNumbers -> settings.allowsNonNumbers,
    MoreSyntax -> settings.allowsMoreSyntax
  )

  def bits(choices: (Int, Boolean)*): Int = choices.collect { case (bit, true) => bit }.sum

  /** A function's first arguments. Equal indexes become one call, so a text is parsed once. */
  def document(text: Expression, dialect: Int): Seq[Term] =
    Seq(Operand(text), Native("json_index", BinaryType, Seq(Operand(text), constant(dialect))))
}
