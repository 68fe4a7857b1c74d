package io.serac.spark.expressions

import java.util.{IllegalFormatException, Locale}

import org.apache.spark.sql.catalyst.expressions.{Expression, FormatString}
import org.apache.spark.sql.types._

import io.serac.spark.expressions.Terms.{constant, literalText}

/** `format_string`: a literal format becomes a concatenation, with a call for each conversion. */
private object Printf {
  private val Piece = """%([1-9]\d{0,3}\$)?([-+ 0,(<]*)(\d{0,3})(\.\d{1,3})?([a-zA-Z%])|[^%]+|%""".r

  /** One conversion, without its choice of an argument. */
  private final case class Conversion(flags: String, size: String, places: String, letter: Char) {
    val width: Int = if (size.isEmpty) 0 else size.toInt
    val precision: Option[Int] = Some(places).filter(_.nonEmpty).map(_.tail.toInt)
    val zeroWidth: Int = if (flags.contains('0')) width else 0

    override def toString: String = s"%$flags$size$places$letter"

    /** What Java prints, which also checks the flags. */
    def of(value: Any): String =
      try String.format(Locale.US, toString, value.asInstanceOf[AnyRef])
      catch { case _: IllegalFormatException => throw declined(toString) }
  }

  def apply(e: FormatString): Term = {
    val arguments = e.children.tail.toIndexedSeq
    var used = Vector.empty[Int]
    var unnumbered = 0
    def choose(number: Option[String], repeats: Boolean): Expression = {
      val index = number.map(_.init.toInt - 1).getOrElse(unnumbered)
      if (number.isEmpty && !repeats) unnumbered += 1
      used :+= (if (repeats) used.lastOption.getOrElse(-1) else index)
      arguments.lift(used.last).getOrElse(throw declined("a conversion without an argument"))
    }
    val parts = Piece.findAllIn(literalText(e.children.head, "a format")).toList.map {
      case "%%" => constant("%")
      case "%n" => constant("\n")
      case text if text.head != '%' => constant(text)
      case Piece(number, flags, size, places, letter) if letter != null =>
        val conversion = Conversion(flags.diff("<"), size, Option(places).mkString, letter.head)
        convert(conversion, choose(Option(number), flags.contains('<')))
      case _ => throw declined("this conversion")
    }
    if (used.distinct != arguments.indices && arguments.exists(Functions.canFail)) {
      throw declined("an argument that can fail and is out of turn")
    }
    StringFunctions.join(parts)
  }

  private def convert(conversion: Conversion, value: Expression): Term = {
    val text = print(conversion, value)
    val isText = "sb".contains(conversion.letter)
    val fitted = conversion.precision.filter(_ => isText) match {
      case None if conversion.width == 0 => text
      case precision =>
        val width = if (conversion.flags.contains('-')) -conversion.width else conversion.width
        val limits = Seq(width, precision.getOrElse(Int.MaxValue)).map(constant)
        Native("printf_text", StringType, text +: limits)
    }
    Native("coalesce", StringType, Seq(fitted, constant(conversion.of(null))))
  }

  private def print(conversion: Conversion, value: Expression): Term = {
    def native(function: String, extras: Seq[Term] = Nil) =
      Native(function, StringType, Operand(value) +: extras)
    val isInteger = Seq(ByteType, ShortType, IntegerType, LongType).contains(value.dataType)
    val flags = conversion.flags
    (conversion.letter, value.dataType) match {
      case ('s', StringType) => native("repair_utf8_as_java")
      case ('s', _: NumericType) | ('s' | 'b', BooleanType) => native("number_to_text")
      case ('d', _) if isInteger && flags.isEmpty => native("number_to_text")
      case ('d', _) if isInteger => native("printf_fixed", style(conversion, 0))
      case (letter @ ('f' | 'e'), FloatType | DoubleType) =>
        val function = if (letter == 'f') "printf_fixed" else "printf_scientific"
        native(function, style(conversion, conversion.precision.getOrElse(6)))
      case (letter @ ('x' | 'X' | 'o'), _) if isInteger && flags.forall("-0".contains(_)) =>
        val digits = Map('x' -> "0123456789abcdef", 'X' -> "0123456789ABCDEF", 'o' -> "01234567")
        native("printf_radix", Seq(constant(digits(letter)), constant(conversion.zeroWidth)))
      case (_, other) => throw declined(s"$conversion of ${other.simpleString}")
    }
  }

  private def style(conversion: Conversion, places: Int): Seq[Term] = {
    val flags = conversion.flags
    val (open, close) = if (flags.contains('(')) ("(", ")") else ("-", "")
    val plus = flags.filter("+ ".contains(_))
    val group = if (flags.contains(',')) 3 else 0
    NumberStyle((plus, open), ("", close), 1, places, places, group, conversion.zeroWidth).terms
  }

  private def declined(what: String) = new Unsupported(s"format_string does not support $what")
}
