package org.apache.spark.sql.serac

import java.time.ZoneId
import java.util.Locale

import scala.util.Try

import org.apache.spark.sql.catalyst.json.JSONOptions
import org.apache.spark.sql.catalyst.util.{CaseInsensitiveMap, ParseMode}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.sources.Filter
import org.apache.spark.sql.types.{DataType, DateType, StructType, TimestampType}

import io.serac.spark.source.files.RecordFallback

/** The options of a JSON function or file, as Spark's private class understands them. */
final class JsonSettings private (named: CaseInsensitiveMap[String], options: JSONOptions) {

  /** An option that is set, and that changes what Spark does in a way that the engine lacks. */
  def rareOption(alsoRare: String*): Option[String] =
    (Seq("maxNestingDepth", "maxNumLen", "maxStringLen", "singleVariantColumn") ++ alsoRare)
      .find(named.get(_).exists(!_.equalsIgnoreCase("false")))
      .orElse(Some("locale").filter(_ => options.locale != Locale.US))

  def mode: ParseMode = options.parseMode
  def corruptColumn: String = options.columnNameOfCorruptRecord
  def zone: ZoneId = options.zoneId
  def writesNullFields: Boolean = !options.ignoreNullFields
  def spansLines: Boolean = options.multiLine
  def encoding: Option[String] = options.encoding
  def lineSeparator: Option[Array[Byte]] = options.lineSeparatorInRead
  def infersFromValues: Boolean = options.prefersDecimal || options.inferTimestamp
  def allowsSingleQuotes: Boolean = options.allowSingleQuotes
  def allowsRawControls: Boolean = named.get("allowUnquotedControlChars").exists(_.toBoolean)
  def allowsNonNumbers: Boolean = options.allowNonNumericNumbers

  def allowsMoreSyntax: Boolean = options.allowComments || options.allowUnquotedFieldNames ||
    options.allowNumericLeadingZeros || options.allowBackslashEscapingAnyCharacter

  /** Whether a time that does not match its pattern is tried as a cast. */
  def retriesTimes: Boolean = options.enableDateTimeParsingFallback
    .orElse(SQLConf.get.jsonEnableDateTimeParsingFallback).contains(true)

  def patternInRead(time: DataType): Option[String] = time match {
    case DateType => options.dateFormatInRead
    case TimestampType => options.timestampFormatInRead
    case _ => options.timestampNTZFormatInRead
  }

  /** Spark's own parser, for the lines of a file. */
  def parser(required: StructType, filters: Seq[Filter]): RecordFallback =
    new JsonRecords(required, options, filters)

  def patternInWrite(time: DataType): String = time match {
    case DateType => options.dateFormatInWrite
    case TimestampType => options.timestampFormatInWrite
    case _ => options.timestampNTZFormatInWrite
  }
}

object JsonSettings {

  /** Empty if Spark refuses the options. */
  def of(options: Map[String, String], zone: Option[String]): Option[JsonSettings] = Try {
    val parsed = new JSONOptions(options, zone.get, SQLConf.get.columnNameOfCorruptRecord)
    new JsonSettings(CaseInsensitiveMap(options), parsed)
  }.toOption
}
