package io.serac.spark.expressions

import java.nio.charset.Charset
import java.nio.charset.StandardCharsets.UTF_8
import java.util.Locale

import scala.jdk.CollectionConverters._
import scala.util.Try

import com.google.protobuf.ByteString
import com.univocity.parsers.csv.UnescapedQuoteHandling
import org.apache.spark.sql.catalyst.csv.{CSVOptions, UnivocityParser}
import org.apache.spark.sql.catalyst.util.{DropMalformedMode, PermissiveMode, ResolveDefaultColumns}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types._

import io.serac.proto
import io.serac.proto.CsvFormat.Malformed

/** Spark's CSV options as the messages of csv.proto. Methods throw [[Unsupported]]. */
object CsvFormats {
  private val Ascii = 128
  private val Times = Seq(DateType, TimestampType, TimestampNTZType)
  private val Simple: Set[DataType] =
    Set[DataType](
      BooleanType,
      ByteType,
      ShortType,
      IntegerType,
      LongType,
      FloatType,
      DoubleType,
      StringType) ++
      Times

  /**
   * For records of `schema`, of which `wanted` is read. Both may have the corrupt-record column.
   */
  def message(options: CSVOptions, schema: StructType, wanted: StructType): proto.CsvFormat = {
    val names = stored(options, schema).fieldNames.toSeq
    val places = names.zipWithIndex.toMap
    wanted.foreach(requireSimple)
    decline(places.size < names.size, "a schema that has a name twice")
    decline(names.size > options.maxColumns, "a schema that is wider than maxColumns")
    val malformed = options.parseMode match {
      case PermissiveMode if stored(options, wanted) == wanted => Malformed.KEPT
      case DropMalformedMode => Malformed.DROPPED
      case _ => Malformed.LEFT_TO_HOST
    }
    val format =
      start(options, Times.filter(time => wanted.exists(_.dataType == time)), datePattern(options))
        .addAllColumns(wanted.map(field => Int.box(places.getOrElse(field.name, -1))).asJava)
        .setMalformed(malformed)
    val counts = !prunesColumns(options) ||
      (wanted.nonEmpty && stored(options, wanted).size == names.size)
    (if (counts) format.setColumnCount(names.size) else format).build()
  }

  /** For testing that `count` tokens are of the types that Spark has inferred so far. */
  def forInference(options: CSVOptions, count: Int): proto.CsvFormat =
    start(options, Times, options.dateFormatInRead)
      .addAllColumns((0 until count).map(Int.box).asJava)
      .setMalformed(Malformed.LEFT_TO_HOST)
      .build()

  /** Without the corrupt-record column. */
  def stored(options: CSVOptions, schema: StructType): StructType =
    StructType(schema.filterNot(_.name == options.columnNameOfCorruptRecord))

  /**
   * Whether Spark tokenizes only the wanted columns. Patch releases differ in how they decide, so
   * it is asked: if it does, and none is wanted, it does not see that a record is malformed.
   */
  def prunesColumns(options: CSVOptions): Boolean =
    Try(new UnivocityParser(
      new StructType().add("a", StringType),
      new StructType,
      options).parse("")).isSuccess

  def decline(condition: Boolean, what: => String): Unit =
    if (condition) throw new Unsupported(s"CSV with $what is not supported")

  private def requireSimple(field: StructField): Unit = {
    decline(
      !Simple(field.dataType) && !field.dataType.isInstanceOf[DecimalType],
      s"a column of the type ${field.dataType.sql}")
    decline(
      field.metadata.contains(ResolveDefaultColumns.EXISTS_DEFAULT_COLUMN_METADATA_KEY),
      "a column that has a default")
  }

  /** Unless it is told not to, Spark casts a date that the default pattern does not fit. */
  private def datePattern(options: CSVOptions): Option[String] = {
    val casts =
      options.enableDateTimeParsingFallback.orElse(SQLConf.get.csvEnableDateTimeParsingFallback)
    if (casts.getOrElse(true)) options.parameters.get(CSVOptions.DATE_FORMAT)
    else options.dateFormatInRead
  }

  private def start(
      options: CSVOptions,
      times: Seq[DataType],
      dates: Option[String]): proto.CsvFormat.Builder = {
    decline(options.locale != Locale.US, s"the locale ${options.locale.toLanguageTag}")
    val format = proto.CsvFormat.newBuilder()
      .setSyntax(syntax(options))
      .setNanText(text(options, options.nanValue))
      .setInfinityText(text(options, options.positiveInf))
      .setNegativeInfinityText(text(options, options.negativeInf))
    times.foldLeft(format) { (format, time) =>
      def by(pattern: Option[String]) = TimeFormats.message(pattern, options.zoneId, time)
      time match {
        case DateType => format.setDates(by(dates))
        case TimestampType => format.setTimestamps(by(options.timestampFormatInRead))
        case _ => format.setLocalTimestamps(by(options.timestampNTZFormatInRead))
      }
    }
  }

  private def syntax(options: CSVOptions): proto.CsvSyntax.Builder = {
    requireUsualMarks(options)
    val message = proto.CsvSyntax.newBuilder()
      .setDelimiter(text(options, options.delimiter))
      .setQuote(options.quote.toInt)
      .setEscape(options.escape.toInt)
      .setTrimsLeading(options.ignoreLeadingWhiteSpaceInRead)
      .setTrimsTrailing(options.ignoreTrailingWhiteSpaceInRead)
      .setNullText(text(options, options.nullValue))
      .setEmptyText(text(options, options.emptyValueInRead))
      .addAllUpperHalf(upperHalf(options).map(Int.box).asJava)
      .setMostColumns(options.maxColumns.max(0))
    if (options.isCommentSet) message.setComment(options.comment.toInt)
    if (options.maxCharsPerColumn == -1) message
    else message.setMostBytes(options.maxCharsPerColumn.max(0))
  }

  private def requireUsualMarks(options: CSVOptions): Unit = {
    import options.{comment, delimiter, escape, quote}
    def isMark(mark: Char) = mark > ' ' && mark < Ascii
    val trims = options.ignoreLeadingWhiteSpaceInRead || options.ignoreTrailingWhiteSpaceInRead
    decline(!isMark(quote) && quote != 0, "this quote")
    decline(!isMark(escape) && (escape != 0 || quote != 0), "this escape")
    decline(
      options.isCommentSet && (comment >= Ascii || "\r\n".contains(comment)),
      "this comment mark")
    decline(
      delimiter.isEmpty || delimiter.exists(Set(quote, escape, '\r', '\n', 0.toChar)),
      "this delimiter")
    decline(
      trims && delimiter.exists(_ >= Ascii || delimiter.length > 1),
      "trimming and a long delimiter")
    decline(options.charToEscapeQuoteEscaping.exists(_ != escape), "charToEscapeQuoteEscaping")
    decline(
      options.unescapedQuoteHandling != UnescapedQuoteHandling.STOP_AT_DELIMITER,
      s"unescapedQuoteHandling ${options.unescapedQuoteHandling}")
    decline(options.parameters.contains("singleVariantColumn"), "singleVariantColumn")
  }

  def isUtf8(options: CSVOptions): Boolean = Charset.forName(options.charset) == UTF_8

  /** An encoding of one byte for each character must agree with ASCII. */
  private def upperHalf(options: CSVOptions): Seq[Int] =
    if (isUtf8(options)) Nil
    else {
      val charset = Charset.forName(options.charset)
      val all = new String(Array.tabulate(2 * Ascii)(_.toByte), charset).map(_.toInt)
      decline(
        !charset.canEncode || charset.newEncoder.maxBytesPerChar > 1 || all.size != 2 * Ascii ||
          all.take(Ascii) != (0 until Ascii) || all.drop(Ascii).exists(_ < Ascii),
        s"the encoding $charset"
      )
      all.drop(Ascii)
    }

  private def text(options: CSVOptions, option: String): ByteString = {
    decline(option == null, "an option that is null")
    decline(
      option.exists(_ >= Ascii) && !(isUtf8(options) && UTF_8.newEncoder.canEncode(option)),
      s"the option $option in the encoding ${options.charset}")
    ByteString.copyFromUtf8(option)
  }
}
