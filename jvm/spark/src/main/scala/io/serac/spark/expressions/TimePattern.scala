package io.serac.spark.expressions

import java.nio.charset.StandardCharsets.UTF_8

/** Splits patterns of dates and times into the fields of pattern.h. Throws [[Unsupported]]. */
private object TimePattern {

  /** For literal text, `width` is one byte of it. */
  final case class Field(letter: Char, width: Int) {
    def isNumber: Boolean = "ydHhmsS".contains(letter) || (letter == 'M' && width < 3)
    def hasFixedWidth: Boolean = letter != 'S' && (width == 2 || width >= 4)
  }

  val Micros: Field = Field('.', 0)

  private val Text = '\''
  private val Open = Field('[', 0)
  private val Close = Field(']', 0)
  private val MaxLength = 200
  private val MaxSectionFields = 255

  /** Runs of one letter, quoted text, and single characters. Spark reads '' in ways of its own. */
  private val Token = """(?s)([a-zA-Z])\1*|'[^']+'(?!')|.""".r

  /** The letters that the engine prints, and how often each may be repeated. */
  private val greatestWidths: Map[Char, Int] =
    Map('y' -> 6, 'M' -> 4, 'D' -> 3, 'E' -> 4, 'a' -> 1, 'S' -> 9, 'X' -> 5, 'x' -> 5) ++
      "QdHkKhms".map(_ -> 2)

  def term(fields: Seq[Field]): Term =
    Terms.constant(fields.flatMap(field => Seq(field.letter.toByte, field.width.toByte)).toArray)

  def requireModernPolicy(): Unit =
    if (LegacyTimes.areUsed) throw new Unsupported("the legacy time parser policy is not supported")

  /** A timestamp has every field, so each optional section is printed. */
  def forPrinting(pattern: String): Seq[Field] = split(pattern).filterNot(Set(Open, Close))

  private def split(pattern: String): Seq[Field] = {
    if (pattern.length > MaxLength) {
      throw new Unsupported(s"a pattern of dates has over $MaxLength characters")
    }
    val fields = Token.findAllIn(pattern).toList.flatMap {
      case quoted if quoted.length > 1 && quoted.head == Text => text(quoted.tail.init)
      case "QQQ" | "qqq" => text("Q") :+ Field('Q', 1)
      case run if run.head.isLetter && run.head < 128 =>
        val field = canonical(Field(run.head, run.length))
        if (field.width > greatestWidths.getOrElse(field.letter, 0)) throw declined(pattern)
        Seq(field)
      case "[" => Seq(Open)
      case "]" => Seq(Close)
      case "'" | "{" | "}" | "#" => throw declined(pattern)
      case other => text(other)
    }
    if (depths(fields).exists(_ < 0)) throw declined(pattern) else fields
  }

  /** How many sections are open after each field. */
  private def depths(fields: Seq[Field]): Seq[Int] =
    fields.map(Map(Open -> 1, Close -> -1).withDefaultValue(0)).scanLeft(0)(_ + _).tail

  /** Takes only the patterns for which Java's many rules of parsing come down to a few. */
  def forParsing(pattern: String, allowsOffset: Boolean): Seq[Field] = {
    val fields = split(pattern)
    val read = fields.filterNot(Set(Open, Close))
    val letters = read.map(_.letter).filter(_ != Text)
    val lastIsOffset = allowsOffset && read.lastOption.exists { last =>
      last.letter.toLower == 'x' && last.width <= 3
    }
    val required = fields.zip(depths(fields)).collect { case (field, 0) => field.letter }
      .filter(_.isLetter)
    val plain = read.nonEmpty && required.distinct == required &&
      letters.dropRight(if (lastIsOffset) 1 else 0).forall("yMdHhamsS".contains(_)) &&
      Set("", "H", "h", "ah")(letters.filter("Hha".contains(_)).distinct.sorted.mkString) &&
      !fields.exists(field => field.letter == Text && field.width >= '0' && field.width <= '9') &&
      fields.zip(fields.drop(1)).forall { case (left, right) =>
        !left.isNumber || !right.isNumber || (left.hasFixedWidth && right.hasFixedWidth)
      } && (read == fields || hasPlainSections(fields))
    if (plain) measured(fields) else throw declined(pattern)
  }

  /** Java reads a year after another number by rules that show where a section follows. */
  private def hasPlainSections(fields: Seq[Field]): Boolean =
    fields.size <= MaxSectionFields && fields.forall(f => f.letter != Text || f.width >= 0) &&
      fields.zip(fields.drop(1)).forall { case (left, right) =>
        !left.isNumber || right.letter != 'y' || right.width == 2
      }

  /** Drops the ends of sections, and gives each start the number of fields within it. */
  private def measured(fields: Seq[Field]): Seq[Field] = {
    val placed = fields.zip(depths(fields))
    placed.zipWithIndex.collect {
      case ((Open, depth), index) =>
        Open.copy(width = placed.drop(index + 1).takeWhile(_._2 >= depth).count(_._1 != Close))
      case ((field, _), _) if field != Close => field
    }
  }

  private def canonical(field: Field): Field = field match {
    case Field('L', width) => Field('M', width)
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
