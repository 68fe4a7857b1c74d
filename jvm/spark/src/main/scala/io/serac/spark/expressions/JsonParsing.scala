package io.serac.spark.expressions

import org.apache.spark.sql.catalyst.expressions.{EvalMode => SparkMode, _}
import org.apache.spark.sql.catalyst.util.{DropMalformedMode, FailFastMode}
import org.apache.spark.sql.internal.{LegacyBehaviorPolicy, SQLConf}
import org.apache.spark.sql.serac.{JsonSettings, Version}
import org.apache.spark.sql.types._

import io.serac.proto.EvalMode
import io.serac.spark.expressions.Terms.constant

/**
 * Parses JSON as a type, which is nullable throughout. Throws [[Unsupported]].
 *
 * @param used
 *   the only fields of a struct that are read from the result, if they are known
 */
private final class JsonParsing(
    dataType: DataType,
    settings: JsonSettings,
    used: Option[Set[String]]) {
  import JsonParsing._

  private val conf = SQLConf.get

  private val corruptField = dataType match {
    case struct: StructType =>
      if (struct.exists(field =>
          field.name == settings.corruptColumn && field.dataType != StringType)) {
        throw new Unsupported("the corrupt-record column is not a string")
      }
      struct.fieldNames.indexOf(settings.corruptColumn)
    case _ => -1
  }

  private val times = scalars(dataType).filter(Set(DateType, TimestampType, TimestampNTZType))

  /** A call that fails on the rows which Spark must parse. */
  def call(text: Expression, moreDialect: Int, moreOptions: Int): Native = {
    if (conf.getConf(SQLConf.LEGACY_ALLOW_EMPTY_STRING_IN_JSON)) {
      throw new Unsupported("reading empty strings in JSON as nulls is not supported")
    }
    val isRead = (name: String) => name != settings.corruptColumn && needed.forall(_(name))
    val skips = if (needed.isEmpty) 0 else SkipsFields
    val arguments = JsonDialect.document(text, JsonDialect.of(settings) | moreDialect) ++
      Seq(constant(options | skips | moreOptions), constant(corruptField)) ++
      layout(dataType, isRead)
    Native("from_json", dataType, arguments, EvalMode.ANSI)
  }

  /** Any field can make a row bad, which shows if that is an error or its text is read. */
  private def needed: Option[Set[String]] = used.filter { names =>
    (options & (DoubtsBadRows | DoubtsSyntax)) == 0 && !names(settings.corruptColumn)
  }

  /** Under that policy a time that only Spark's old parser accepts is an error, in any mode. */
  private def options: Int = {
    val timesMayFail =
      times.nonEmpty && conf.legacyTimeParserPolicy == LegacyBehaviorPolicy.EXCEPTION
    val timesAreRetried = settings.retriesTimes && times.exists(settings.patternInRead(_).nonEmpty)
    JsonDialect.bits(
      DoubtsBadRows -> (settings.mode == FailFastMode || !conf.jsonEnablePartialResults),
      DoubtsSyntax -> timesMayFail,
      DoubtsTimes -> (timesMayFail || timesAreRetried),
      DropsBadRows -> (settings.mode == DropMalformedMode),
      NonNumbers -> settings.allowsNonNumbers,
      CastsLocalTimes -> settings.patternInRead(TimestampNTZType).isEmpty
    )
  }

  private def layout(part: DataType, isRead: String => Boolean): Seq[Term] = part match {
    case StructType(fields) =>
      if (fields.map(_.name).distinct.length < fields.length) {
        throw new Unsupported("a schema for JSON has one name twice")
      }
      fields.toSeq.flatMap { field =>
        val name = if (isRead(field.name)) JsonLayout.name(field) else JsonLayout.Blank
        name +: layout(field.dataType, _ => true)
      }
    case ArrayType(element, _) => layout(element, _ => true)
    case MapType(StringType, value, _) => layout(value, _ => true)
    case DateType | TimestampType | TimestampNTZType | _: DecimalType | BinaryType =>
      Seq(JsonLayout.conversion(StringType)(convert(_, part)))
    case BooleanType | _: NumericType | StringType | Version.Variant => Nil
    case other => throw JsonLayout.unsupported(other)
  }

  private def convert(text: Expression, to: DataType): Expression = {
    val zone = Some(if (to == TimestampType) settings.zone.getId else "UTC")
    def cast(value: Expression) = Cast(value, to, zone, SparkMode.TRY)
    to match {
      case BinaryType => UnBase64(text)
      case _: DecimalType => cast(text)
      case _ =>
        TimePattern.requireModernPolicy()
        settings.patternInRead(to).fold(cast(text)) { pattern =>
          JsonLayout.requireOwnFields(pattern, to)
          val time = if (to == DateType) TimestampType else to
          cast(GetTimestamp(text, Literal(pattern), time, timeZoneId = zone, failOnError = false))
        }
    }
  }

  private def scalars(part: DataType): Seq[DataType] = part match {
    case StructType(fields) => fields.toSeq.flatMap(field => scalars(field.dataType))
    case ArrayType(element, _) => scalars(element)
    case MapType(_, value, _) => scalars(value)
    case scalar => Seq(scalar)
  }
}

/** The bits of json_columns.h. */
private object JsonParsing {
  val DoubtsBadRows = 1
  val DoubtsSyntax = 2
  val DoubtsTimes = 4
  val DropsBadRows = 8
  val KeepsText = 16
  val ReadsLines = 32
  val NonNumbers = 64
  val CastsLocalTimes = 128
  val SkipsFields = 256
}
