package io.serac.spark.expressions

import java.nio.charset.StandardCharsets.UTF_8

import org.apache.spark.sql.internal.{LegacyBehaviorPolicy, SQLConf}

/** Splits patterns of dates and times into the fields of pattern.h. Throws [[Unsupported]]. */
private object TimePattern {

  /** For literal text, `width` is one byte of it. */
  final case class Field(letter: Char, width: Int) {
    def isNumber: Boolean = "ydHhmsS".contains(letter) || (letter == 'M' && width < 3)
    def hasFixedWidth: Boolean = letter != 'S' && (width == 2 || width >= 4)
  }

  val Micros: Field = Field('.', 0)

  private val Text = '\''
  private val MaxLength = 200

  /** Runs of one letter, quoted text, and single characters. Spark reads '' in ways of its own. */
  private val Token = """(?s)([a-zA-Z])\1*|'[^']+'(?!')|.""".r

  /** The letters that the engine prints, and how often each may be repeated. */
  private val greatestWidths: Map[Char, Int] =
    Map('y' -> 6, 'M' -> 4, 'D' -> 3, 'E' -> 4, 'a' -> 1, 'S' -> 9, 'X' -> 5, 'x' -> 5) ++
      "QdHkKhms".map(_ -> 2)

  def term(fields: Seq[Field]): Term =
    Terms.constant(fields.flatMap(field => Seq(field.letter.toByte, field.width.toByte)).toArray)

  def requireModernPolicy(): Unit =
    if (SQLConf.get.legacyTimeParserPolicy == LegacyBehaviorPolicy.LEGACY) {
      throw new Unsupported("the legacy time parser policy is not supported")
    }

  def forPrinting(pattern: String): Seq[Field] = {
    if (pattern.length > MaxLength) {
      throw new Unsupported(s"a pattern of dates has over $MaxLength characters")
    }
    Token.findAllIn(pattern).toList.flatMap {
      case quoted if quoted.length > 1 && quoted.head == Text => text(quoted.tail.init)
      case run if run.head.isLetter && run.head < 128 =>
        val field = canonical(Field(run.head, run.length))
        if (field.width > greatestWidths.getOrElse(field.letter, 0)) throw declined(pattern)
        Seq(field)
      case "'" | "[" | "]" | "{" | "}" | "#" => throw declined(pattern)
      case other => text(other)
    }
  }

  /** Takes only the patterns for which Java's many rules of parsing come down to a few. */
  def forParsing(pattern: String, allowsOffset: Boolean): Seq[Field] = {
    val fields = forPrinting(pattern)
    val letters = fields.map(_.letter).filter(_ != Text)
    val lastIsOffset = allowsOffset && fields.lastOption.exists { last =>
      last.letter.toLower == 'x' && last.width <= 3
    }
    val plain = fields.nonEmpty && letters.distinct == letters &&
      letters.dropRight(if (lastIsOffset) 1 else 0).forall("yMdHhamsS".contains(_)) &&
      Set("", "H", "h", "ah")(letters.filter("Hha".contains(_)).sorted.mkString) &&
      !fields.exists(field => field.letter == Text && field.width >= '0' && field.width <= '9') &&
      fields.zip(fields.drop(1)).forall { case (left, right) =>
        !left.isNumber || !right.isNumber || (left.hasFixedWidth && right.hasFixedWidth)
      }
    if (plain) fields else throw declined(pattern)
  }

  private def canonical(field: Field): Field = field match {
    case Field('L', width) if width <= 2 => Field('M', width)
    case Field('q', width) => Field('Q', width)
    case Field('Z', 1 | 2 | 3) => Field('x', 2)
    case Field('Z', 5) => Field('X', 5)
    case other => other
  }

  private def text(literal: String): Seq[Field] =
    literal.getBytes(UTF_8).toSeq.map(byte => Field(Text, byte.toInt))

  private def declined(pattern: String): Unsupported =
    new Unsupported(s"the pattern $pattern is not supported")
}
