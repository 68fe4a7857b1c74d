package io.serac.spark.expressions

import java.text.{DecimalFormat, DecimalFormatSymbols}
import java.util.Locale

import org.apache.spark.sql.catalyst.expressions.{EvalMode => _, _}
import org.apache.spark.sql.catalyst.util.ToNumberParser
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

import io.serac.proto.EvalMode
import io.serac.spark.expressions.Terms.{constant, literalText}

/** Printing and parsing numbers by formats. */
private object FormatFunctions extends Family {
  override val rows: Seq[FunctionRow] = Seq(
    row[FormatString]("format_string", "printf")(Printf(_)),
    row[FormatNumber]("format_number")(formatNumber),
    row[ToCharacter]("to_char", "to_varchar")(toCharacter),
    row[ToNumber]("to_number")(toNumber(failOnError = true)),
    row[TryToNumber]("try_to_number")(toNumber(failOnError = false))
  )

  private def formatNumber(e: FormatNumber): Term = {
    val style = e.d match {
      case IntegerLiteral(places) if places >= 0 => grouped(places)
      case Literal(UTF8String.EMPTY_UTF8, _) => grouped(0)
      case Literal(pattern: UTF8String, _) => styleOf(pattern.toString)
      case _ => throw new Unsupported("format_number is not supported without a literal format")
    }
    val native = Native("decimal_format", StringType, Operand(e.x) +: style.terms)
    if (Types.holdsFloats(e.x.dataType)) Deferred(native.copy(mode = EvalMode.ANSI)) else native
  }

  private def grouped(places: Int) = NumberStyle(("", "-"), ("", ""), 1, places, places, 3)

  private def styleOf(pattern: String): NumberStyle = {
    def declined = new Unsupported(s"the format $pattern is not supported")
    val format = new DecimalFormat("", new DecimalFormatSymbols(Locale.US))
    try format.applyLocalizedPattern(pattern)
    catch { case _: IllegalArgumentException => throw declined }
    val isPlain = !pattern.contains("E0") && pattern.exists("#0".contains(_)) &&
      !format.isDecimalSeparatorAlwaysShown && Set(1, 100)(format.getMultiplier)
    if (!isPlain) throw declined
    NumberStyle(
      (format.getPositivePrefix, format.getNegativePrefix),
      (format.getPositiveSuffix, format.getNegativeSuffix),
      format.getMinimumIntegerDigits,
      format.getMinimumFractionDigits,
      format.getMaximumFractionDigits,
      if (format.isGroupingUsed) format.getGroupingSize else 0,
      isPercentage = format.getMultiplier == 100
    )
  }

  /** In upper case, with one spelling of commas and points. */
  private def pictureOf(e: BinaryExpression): String = {
    val picture = literalText(e.right, s"the format of ${e.prettyName}")
    if (picture.count(_.isDigit) > DecimalType.MAX_PRECISION) {
      throw new Unsupported(s"the format $picture has too many digits")
    }
    picture.toUpperCase(Locale.ROOT).replace('G', ',').replace('D', '.')
  }

  /** See the Shapes of number_picture.c. */
  private def toCharacter(e: ToCharacter): Term = {
    val picture = pictureOf(e)
    val printer = new ToNumberParser(picture, true)
    val (before, after) = picture.span(_ != '.')
    val places = after.count(_.isDigit)
    val shapes = for (sign <- Seq("", "-"); whole <- 0 to before.count(_.isDigit) + 1) yield {
      val ones = new java.math.BigDecimal(s"${sign}0${"1" * whole}.${"1" * places}")
      constant(printer.format(Decimal(ones)).toString)
    }
    Native("print_by_picture", StringType, Seq(Operand(e.left), constant(places)) ++ shapes)
  }

  /** See read_token in number_picture.c. */
  private def toNumber(failOnError: Boolean)(e: BinaryExpression): Term = {
    val picture = pictureOf(e)
    val words = "[09,]+|MI|PR|.".r.findAllIn(picture).toList
    val tokens = words.zipWithIndex.flatMap {
      case ("PR", _) => Seq('>'.toInt)
      case ("$", _) => Seq('C'.toInt)
      case (digits, index) if digits.head.isDigit =>
        val isWhole = !words.take(index).contains(".")
        val groups = digits.split(',').toSeq.reverse
        groups.size +: groups.flatMap { group =>
          Seq(if (isWhole && group.head == '0') group.length else 0, group.length)
        }
      case (other, _) => Seq(other.head.toInt)
    }
    val opening = if (words.contains("PR")) Seq('<'.toInt) else Nil
    val arguments =
      Seq(
        Operand(e.left),
        constant((opening ++ tokens).map(_.toByte).toArray),
        constant(failOnError))
    Deferred(Native("parse_by_picture", e.dataType, arguments, EvalMode.ANSI))
  }
}
