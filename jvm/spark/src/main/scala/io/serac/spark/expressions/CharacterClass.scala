package io.serac.spark.expressions

import java.util.regex.Pattern

import scala.collection.immutable.SortedSet

/** A set of code points, as ascending ranges that include their ends. */
private final case class CharacterClass(ranges: Seq[(Int, Int)]) {
  import CharacterClass._

  /** Whether the class has surrogates, but none of the characters that they are halves of. */
  def splitsPairs: Boolean =
    ranges.exists { case (first, last) => first <= LastSurrogate && last >= FirstSurrogate } &&
      ranges.last._2 < FirstSupplementary

  /** What goes between the brackets of a class in PCRE2, which allows no surrogates there. */
  def members: String = ranges.map { case (first, last) =>
    val from = if (isSurrogate(first)) LastSurrogate + 1 else first
    val to = if (isSurrogate(last)) FirstSurrogate - 1 else last
    if (from > to) "" else if (from == to) escape(from) else s"${escape(from)}-${escape(to)}"
  }.mkString

  def pcre: String = members match {
    case "" => s"[^${escape(0)}-${escape(LastCodePoint)}]"
    case some => s"[$some]"
  }
}

/**
 * Learns what a class means by asking Java, so that intersections, properties, cases and the JVM's
 * version of Unicode need no translation.
 */
private object CharacterClass {
  private val FirstSurrogate: Int = Character.MIN_SURROGATE.toInt
  private val LastSurrogate: Int = Character.MAX_SURROGATE.toInt
  private val FirstSupplementary: Int = Character.MIN_SUPPLEMENTARY_CODE_POINT
  private val LastCodePoint: Int = Character.MAX_CODE_POINT

  private val ByName = """\\[pPhHvVN]|\\u[dD]""".r
  private val ByNumber = """\\u(\p{XDigit}{4})|\\x\{(\p{XDigit}+)""".r

  private val scanned = new RecentResults[(String, Int), CharacterClass]({ case (text, flags) =>
    probe(text, flags, (0 to LastCodePoint).iterator)
  })

  def isSurrogate(code: Int): Boolean = code >= FirstSurrogate && code <= LastSurrogate

  def escape(code: Int): String = s"\\x{${code.toHexString}}"

  /** Whether each code point must be tried, which takes some 50 ms the first time. */
  def needsScan(text: String): Boolean = ByName.findFirstIn(text).isDefined

  /** The code points that a Java pattern for one character matches. */
  def of(text: String, flags: Int): CharacterClass =
    if (needsScan(text)) {
      scanned((text, flags))
    } else {
      // Beyond Latin-1, membership changes only at the characters that the text mentions.
      val numbered = ByNumber.findAllMatchIn(text).flatMap(_.subgroups).filter(_ != null)
        .map(BigInt(_, 16).toInt)
      val mentioned = text.codePoints.toArray ++ numbered ++ Seq(0x2028, 0x2029)
      val edges = SortedSet(0 to 0x100: _*) ++ mentioned.flatMap(code => Seq(code, code + 1))
      probe(text, flags, edges.range(0, LastCodePoint + 1).iterator)
    }

  /** Each code point tried stands for those up to the next. */
  private def probe(text: String, flags: Int, codes: Iterator[Int]): CharacterClass = {
    val subject = new java.lang.StringBuilder
    val matcher = Pattern.compile(text, flags).matcher(subject)
    var inside = false
    val changes = codes.filter { code =>
      subject.setLength(0)
      val before = inside
      inside = matcher.reset(subject.appendCodePoint(code)).matches
      inside != before
    }.toVector
    CharacterClass((changes :+ (LastCodePoint + 1)).grouped(2).collect { case Seq(first, end) =>
      (first, end - 1)
    }.toVector)
  }
}
