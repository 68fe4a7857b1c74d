package io.serac.spark.expressions

import org.apache.spark.sql.catalyst.expressions.{EvalMode => SparkMode, _}
import org.apache.spark.sql.serac.JsonSettings
import org.apache.spark.sql.types._

import io.serac.proto.EvalMode
import io.serac.spark.expressions.JsonLayout.{conversion, Blank}
import io.serac.spark.expressions.Terms.constant

/** Translates `to_json`. */
private object JsonPrinting {
  def apply(value: Expression, options: Map[String, String], zone: Option[String]): Term = {
    val settings = JsonLayout.settings(options, zone, "pretty", "writeNonAsciiCharacterAsCodePoint")
    val arguments =
      Seq(Operand(value), constant(settings.writesNullFields)) ++ layout(value.dataType, settings)
    Deferred(Native("to_json", StringType, arguments, EvalMode.ANSI))
  }

  private def layout(part: DataType, settings: JsonSettings): Seq[Term] = part match {
    case StructType(fields) =>
      fields.toSeq.flatMap(field => JsonLayout.name(field) +: layout(field.dataType, settings))
    case ArrayType(element, _) => layout(element, settings)
    case MapType(key, value, _) => keyText(key) +: layout(value, settings)
    case _ if Types.isPacked(part) => Nil
    case DateType | TimestampType | TimestampNTZType => Seq(timeText(part, settings))
    case _: DecimalType | _: YearMonthIntervalType | _: DayTimeIntervalType => Seq(castText(part))
    case BinaryType => Seq(conversion(part)(VersionFunctions.base64))
    case _ => Seq(Blank)
  }

  private def castText(from: DataType): Term =
    conversion(from)(Cast(_, StringType, Some("UTC"), SparkMode.LEGACY))

  private def keyText(key: DataType): Term = key match {
    case StringType => Blank
    case BooleanType | ByteType | ShortType | IntegerType | LongType | FloatType | DoubleType =>
      castText(key)
    case _ => throw new Unsupported(s"a key of type ${key.simpleString} is not supported in JSON")
  }

  /** An optional section is printed if the value has its fields, as it does here. */
  private def timeText(time: DataType, settings: JsonSettings): Term = {
    val pattern = settings.patternInWrite(time).replaceAll("""('[^']*')|\[([^\[\]']*)]""", "$1$2")
    JsonLayout.requireOwnFields(pattern, time)
    val zone = Some(if (time == TimestampType) settings.zone.getId else "UTC")
    conversion(time) { value =>
      DateFormatClass(Cast(value, TimestampType, zone, SparkMode.LEGACY), Literal(pattern), zone)
    }
  }
}
