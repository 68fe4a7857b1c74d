package io.serac.spark.expressions

import java.util.regex.{Pattern, PatternSyntaxException}

/**
 * A Java pattern as PCRE2 must be given it.
 *
 * @param unsureGroups
 *   those that Java may leave set after it has backtracked out of them
 * @param hasLoops
 *   a group repeats, on which Java may backtrack far less than PCRE2
 * @param seesHalves
 *   Java may match within a supplementary character, which is two chars to it
 * @param looksBeforeRegion
 *   Java looks at the character before the place where a search starts
 */
private final case class JavaRegex(
    pcre: String,
    groupCount: Int,
    unsureGroups: Set[Int],
    plainText: Option[String],
    matchesEmpty: Boolean,
    hasLoops: Boolean,
    hasWordBoundary: Boolean,
    seesHalves: Boolean,
    looksBeforeRegion: Boolean) {

  /**
   * A pattern for the characters on which the engines may differ, or nothing. After an empty match,
   * a repeated search goes on in the middle of a supplementary character.
   */
  def guard(repeats: Boolean): String = {
    val halves = if (seesHalves || repeats && matchesEmpty) JavaRegex.Supplementary else ""
    val members = halves + (if (hasWordBoundary) JavaRegex.marksAndUnassigned else "")
    if (members.isEmpty) "" else s"[$members]"
  }
}

private object JavaRegex {
  private val MostCharacters = 4000
  private val Supplementary = """\x{10000}-\x{10ffff}"""

  /** To Java, a combining mark continues a word however far back its letter is. */
  private lazy val marksAndUnassigned =
    """\p{Mn}\p{Cn}""" + CharacterClass.of("""[\p{Mn}\p{Cn}&&[^\x{10000}-\x{10ffff}]]""", 0).members

  private val translations = new RecentResults[String, Either[Unsupported, JavaRegex]](pattern =>
    try {
      Pattern.compile(pattern)
      Right(new RegexTranslator(pattern).result)
    } catch {
      case _: PatternSyntaxException => Left(new Unsupported("a regular expression is not valid"))
      case declined: Unsupported => Left(declined)
    })

  /** Throws [[Unsupported]] unless PCRE2 can be made to give Java's matches. */
  def apply(pattern: String): JavaRegex =
    if (pattern.length > MostCharacters) {
      throw new Unsupported(s"a regular expression has over $MostCharacters characters")
    } else {
      translations(pattern).toTry.get
    }
}
