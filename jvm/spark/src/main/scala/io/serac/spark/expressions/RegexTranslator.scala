package io.serac.spark.expressions

import java.util.regex.Pattern

import scala.collection.compat._
import scala.collection.mutable
import scala.util.Try
import scala.util.matching.Regex

/**
 * Rewrites one valid Java pattern for PCRE2. Flags, classes and anchors are all spelled out, so
 * that only the structure, on which the two agree, is left to PCRE2's own syntax.
 */
private final class RegexTranslator(pattern: String) {
  import RegexTranslator._

  private var position = 0
  private var quoteEnd = -1
  private var flags = 0
  private var depth = 0
  private var scans = 0
  private var groupCount = 0
  private val closedGroups, unsureGroups, referredGroups = mutable.Set.empty[Int]
  private var hasLoops, hasWordBoundary, hasLookahead, seesHalves, hasLineEnd = false

  def result: JavaRegex = {
    val whole = either(branches())
    if (whole.bytes > MostBytes) decline("this size")
    if (referredGroups.exists(unsureGroups)) decline("a reference into a loop or a lookaround")
    JavaRegex(
      whole.pcre,
      groupCount,
      unsureGroups.toSet,
      whole.plainText,
      matchesEmpty = whole.least == 0,
      hasLoops,
      hasWordBoundary,
      seesHalves || hasWordBoundary || hasLookahead && whole.least == 0,
      looksBeforeRegion = hasLineEnd || hasWordBoundary
    )
  }

  private def decline(what: String): Nothing =
    throw new Unsupported(s"a regular expression with $what is not supported")

  private def quoting: Boolean = position < quoteEnd

  private def has(flag: Int): Boolean = (flags & flag) != 0

  private def take(token: Regex): Option[Regex.Match] =
    if (quoting) None
    else {
      val found = token.findPrefixMatchOf(pattern.substring(position))
      found.foreach(position += _.end)
      found
    }

  private def branches(): Seq[Piece] = {
    val first = sequence()
    first +: Iterator.continually(take(Bar)).takeWhile(_.nonEmpty).map(_ => sequence()).toVector
  }

  private def sequence(): Piece = {
    var pieces = Empty
    while (position < pattern.length && (quoting || !"|)".contains(pattern(position)))) {
      val groupsBefore = groupCount
      val next = atom()
      pieces = pieces.andThen(take(Quantifier).fold(next)(repeat(next, groupsBefore, _)))
    }
    pieces
  }

  private def repeat(piece: Piece, groupsBefore: Int, quantifier: Regex.Match): Piece = {
    val (least, most) = quantifier.subgroups match {
      case "?" :: _ => (0d, 1d)
      case "*" :: _ => (0d, Unbounded)
      case "+" :: _ => (1d, Unbounded)
      case _ :: count :: null :: _ => (count.toDouble, count.toDouble)
      case bounds => (bounds(1).toDouble, bounds(2).toDoubleOption.getOrElse(Unbounded))
    }
    val copies = if (most == Unbounded) least + 1 else most
    if (most == 0 || copies > MostRepeats) decline(s"the count ${quantifier.matched}")
    // The engines end a loop differently once a turn of it has matched nothing.
    if (piece.most == 0 || piece.least == 0 && (most > 1 || least > 0)) decline("an empty repeat")
    val possessive = quantifier.group(4) == "+"
    // Java does not go back into an earlier turn to make up the count.
    if (possessive && piece.isGroup && least > 1) decline("a counted possessive group")
    if (possessive || !quantifier.matched.startsWith("?")) {
      val own = if (piece.captures && !possessive) 1 else 0
      unsureGroups ++= groupsBefore + 1 + own to groupCount
    }
    hasLoops |= piece.isGroup && most > 1
    val bytes = GroupBytes + piece.bytes * (if (piece.isGroup) copies else 2)
    Piece(piece.pcre + quantifier.matched, piece.least * least, piece.most * most, bytes)
  }

  private def atom(): Piece =
    if (quoting) {
      val piece = literal(nextCodePoint())
      if (!quoting) position = (position + 2).min(pattern.length)
      piece
    } else {
      pattern(position) match {
        case '(' => group()
        case '[' => characterClass(bracketed())
        case '\\' => escaped()
        case '*' | '+' | '?' | '{' => decline("a repeat of a repeat")
        case _ =>
          nextCodePoint() match {
            case '.' => characterClass(".")
            case '^' => assertion(if (has(Pattern.MULTILINE)) LineStart else """\A""")
            case '$' => lineEnd(if (has(Pattern.MULTILINE)) LineEnd else LastLineEnd)
            case code => literal(code)
          }
      }
    }

  private def nextCodePoint(): Int = {
    val code = pattern.codePointAt(position)
    position += Character.charCount(code)
    code
  }

  private def literal(code: Int): Piece =
    if (CharacterClass.isSurrogate(code)) {
      decline("a surrogate")
    } else if (has(Pattern.CASE_INSENSITIVE) && code < 0x80 && Character.isLetter(code)) {
      Piece(s"[${code.toChar.toLower}${code.toChar.toUpper}]", 1, 1, ClassBytes)
    } else {
      Piece(CharacterClass.escape(code), 1, 1, CharacterBytes, Some(Character.toString(code)))
    }

  /** A class ends at the first bracket after which Java takes it as whole. */
  private def bracketed(): String = {
    val text = (position until pattern.length).iterator.filter(pattern(_) == ']')
      .map(end => pattern.substring(position, end + 1))
      .find(candidate => Try(Pattern.compile(candidate)).isSuccess)
      .getOrElse(decline("such a class"))
    position += text.length
    text
  }

  private def characterClass(text: String): Piece = {
    if (CharacterClass.needsScan(text)) scans += 1
    if (scans > MostScans) decline(s"over $MostScans Unicode classes")
    val members = CharacterClass.of(text, flags)
    seesHalves |= members.splitsPairs
    Piece(members.pcre, 1, 1, ClassBytes + 2 * CharacterBytes * members.ranges.size)
  }

  private def assertion(pcre: String): Piece = Piece(pcre, 0, 0, AssertionBytes)

  private def lineEnd(pcre: String): Piece = {
    hasLineEnd = true
    assertion(pcre)
  }

  private def escaped(): Piece = take(Escape).fold("")(_.matched.tail) match {
    case "Q" =>
      quoteEnd = Some(pattern.indexOf("\\E", position)).filter(_ >= 0).getOrElse(pattern.length)
      if (quoting) atom() else decline("an empty quotation")
    case letter @ ("A" | "z") => assertion(s"\\$letter")
    case "Z" => lineEnd(LastLineEnd)
    case letter @ ("b" | "B") =>
      hasWordBoundary = true
      assertion(wordBoundary(letter == "b"))
    case Reference() if has(Pattern.CASE_INSENSITIVE) => decline("a caseless reference")
    case number @ Reference() if closedGroups(number.toInt) =>
      referredGroups += number.toInt
      seesHalves = true
      Piece(s"\\g{$number}", 0, Unbounded, GroupBytes)
    case Control(letter) => literal("\t\n\r\f\u0007\u001b".charAt("tnrfae".indexOf(letter)).toInt)
    case name @ OneCharacter() => characterClass(s"\\$name")
    case symbol @ Symbol() => literal(symbol.codePointAt(0))
    case other => decline(s"the escape \\$other")
  }

  private def group(): Piece = take(Opening).fold("")(_.matched.tail) match {
    case FlagChange(changes, ")") =>
      setFlags(changes)
      Empty
    case FlagChange(changes, _) => enclosed("?:")(setFlags(changes))
    case kind @ ("?=" | "?!" | "?<=" | "?<!" | "?>") =>
      val groupsBefore = groupCount
      val inner = enclosed(kind)(())
      unsureGroups ++= groupsBefore + 1 to groupCount
      hasLookahead |= kind == "?=" || kind == "?!"
      seesHalves |= kind.startsWith("?<")
      if (kind == "?>") inner else inner.copy(least = 0, most = 0)
    case _ =>
      groupCount += 1
      val number = groupCount
      val inner = enclosed("")(())
      closedGroups += number
      inner.copy(captures = true)
  }

  private def enclosed(kind: String)(enter: => Unit): Piece = {
    val outerFlags = flags
    depth += 1
    if (depth > MostDepth) decline(s"groups nested over $MostDepth deep")
    enter
    val all = branches()
    if (kind.startsWith("?<") && all.exists(b => b.least != b.most || b.most > MostRepeats)) {
      decline("a lookbehind of varying length")
    }
    position += 1
    depth -= 1
    flags = outerFlags
    val inner = either(all)
    Piece(s"($kind${inner.pcre})", inner.least, inner.most, inner.bytes, isGroup = true)
  }

  private def setFlags(changes: String): Unit = {
    def bits(letters: String) =
      letters.distinct.map(letter => Flags.getOrElse(letter, decline(s"the flag $letter"))).sum
    val (on, off) = changes.span(_ != '-')
    flags = (flags | bits(on)) & ~bits(off.drop(1))
  }
}

private object RegexTranslator {

  /**
   * Part of a pattern, which matches `least` to `most` characters and compiles to about `bytes`.
   */
  private final case class Piece(
      pcre: String,
      least: Double,
      most: Double,
      bytes: Double,
      plainText: Option[String] = None,
      isGroup: Boolean = false,
      captures: Boolean = false) {
    def andThen(next: Piece): Piece = Piece(
      pcre + next.pcre,
      least + next.least,
      most + next.most,
      bytes + next.bytes,
      plainText.flatMap(first => next.plainText.map(first + _)))
  }

  private val Empty = Piece("", 0, 0, 0, Some(""))
  private val Unbounded = Double.PositiveInfinity

  private def either(branches: Seq[Piece]): Piece = Piece(
    branches.map(_.pcre).mkString("|"),
    branches.map(_.least).min,
    branches.map(_.most).max,
    branches.map(_.bytes + GroupBytes).sum,
    if (branches.size == 1) branches.head.plainText else None
  )

  /** These keep a pattern within PCRE2's limits, with generous guesses at what it compiles to. */
  private val MostBytes = 60000d
  private val MostRepeats = 65535d
  private val MostDepth = 50
  private val MostScans = 20
  private val CharacterBytes = 5d
  private val GroupBytes = 16d
  private val ClassBytes = 40d
  private val AssertionBytes = 300d

  private val Flags =
    Map('i' -> Pattern.CASE_INSENSITIVE, 's' -> Pattern.DOTALL, 'm' -> Pattern.MULTILINE)

  private val Bar = """\|""".r
  private val Quantifier = """(?:([?*+])|\{(\d+)(?:,(\d*))?\})([?+]?)""".r
  private val Opening = """\((?:\?(?:<?[=!]|>|<\w+>|[a-zA-Z-]*[:)]))?""".r
  private val Escape =
    """(?s)\\(?:[pPxb]\{[^}]*\}|[pP].|x..|u....|0(?:[0-3][0-7]{2}|[0-7]{1,2})|\d+|.)""".r
  private val FlagChange = """\?(.*)([:)])""".r
  private val Reference = "[1-9]".r
  private val Control = "([tnrfae])".r
  private val OneCharacter = "[dDsSwWhHvV]|[pPx0].+|u(?![dD][89a-fA-F]).+".r
  private val Symbol = "[^a-zA-Z0-9]".r

  private val LoneTerminators = """\x{85}\x{2028}\x{2029}"""
  private val LineStart = raw"(?!\z)(?:\A|(?<=[\n$LoneTerminators])|(?<=\r)(?!\n))"
  private val LineEnd = raw"(?=\z|(?<!\r)\n|[\r$LoneTerminators])"
  private val LastLineEnd = raw"(?=\z|(?:\r\n|(?<!\r)\n|[\r$LoneTerminators])\z)"

  /** Before Java 19, words had the letters and digits of all scripts. */
  private def wordBoundary(wanted: Boolean): String = {
    val word = if (Runtime.version.feature < 19) """[\p{L}\p{Nd}_]""" else """\w"""
    val (afterWord, afterOther) = if (wanted) ("!", "=") else ("=", "!")
    s"(?:(?<=$word)(?$afterWord$word)|(?<!$word)(?$afterOther$word))"
  }
}
