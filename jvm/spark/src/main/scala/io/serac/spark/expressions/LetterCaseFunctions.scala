package io.serac.spark.expressions

import java.nio.{ByteBuffer, ByteOrder}
import java.util.Locale

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.unsafe.types.UTF8String

/**
 * Upper, lower and title case. The engine gets Spark's own mappings as tables, so they follow the
 * version of Unicode that Spark has. letter_case.c gives the format.
 */
private object LetterCaseFunctions extends Family {
  override val rows: Seq[FunctionRow] = Seq(
    row[Upper]("upper", "ucase")(convert("upper", lowers = false)(use => Seq(use.upper))),
    row[Lower]("lower", "lcase")(convert("lower", lowers = true)(_.forLower)),
    row[InitCap]("initcap")(convert("initcap", lowers = true)(use => use.forLower :+ use.title))
  )

  /** Spark maps by the JVM's locale, and these have rules of their own. */
  private val SpecialLanguages = Set("az", "el", "hy", "lt", "tr")

  private def convert(function: String, lowers: Boolean)(tables: Mappings => Seq[Literal])(
      e: UnaryExpression): Term = {
    if (SpecialLanguages(Locale.getDefault.getLanguage)) {
      throw new Unsupported(s"$function is not supported in the locale ${Locale.getDefault}")
    }
    val useIcu = LetterCases.usesIcu
    val arguments = (e.child +: tables(if (useIcu) IcuMappings else JavaMappings)).map(Operand)
    val asJava = Native(s"${function}_as_java", e.dataType, arguments, Modes.ansiIf(lowers))
    if (useIcu) Native(function, e.dataType, arguments)
    else if (OlderAnswers.forInvalidCase) OlderAnswers.checking("validate_utf8", asJava)
    else if (lowers) Deferred(asJava)
    else asJava
  }

  private object IcuMappings extends Mappings(useIcu = true)
  private object JavaMappings extends Mappings(useIcu = false)

  private class Mappings(useIcu: Boolean) {
    lazy val upper: Literal = mapping(LetterCases.upper)
    lazy val title: Literal = mapping(LetterCases.title)
    lazy val forLower: Seq[Literal] = Seq(mapping(LetterCases.lower), cased, ignorable)

    private def mapping(convert: (UTF8String, Boolean) => UTF8String): Literal =
      table(letters.flatMap { letter =>
        val text = UTF8String.fromString(Character.toString(letter))
        val mapped = convert(text, useIcu)
        if (mapped == text) Array.empty[Int]
        else mapped.toString.codePoints.toArray.flatMap(Array(letter, _))
      })
  }

  /** No script with cases lies beyond the second plane. */
  private lazy val letters: Array[Int] = codePoints(0x80, 0x1ffff) { code =>
    LetterCases.isCased(code) || Character.toUpperCase(code) != code ||
    Character.toLowerCase(code) != code
  }

  private lazy val cased = set(LetterCases.isCased)
  private lazy val ignorable = set(LetterCases.isIgnorable)

  /** The planes between the second and the tags' hold only ideographs. */
  private def set(has: Int => Boolean): Literal = {
    def changes(code: Int) = has(code) != has(code - 1)
    table(codePoints(1, 0x20000)(changes) ++ codePoints(0xe0000, 0xe1000)(changes))
  }

  private def codePoints(first: Int, last: Int)(keep: Int => Boolean): Array[Int] =
    java.util.stream.IntStream.rangeClosed(first, last).filter(keep(_)).toArray

  private def table(codes: Array[Int]): Literal = {
    val bytes = ByteBuffer.allocate(Integer.BYTES * codes.length).order(ByteOrder.LITTLE_ENDIAN)
    bytes.asIntBuffer.put(codes)
    Literal(bytes.array)
  }
}
