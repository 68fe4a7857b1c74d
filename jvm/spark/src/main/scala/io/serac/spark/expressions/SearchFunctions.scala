package io.serac.spark.expressions

import io.serac.proto.EvalMode
import org.apache.spark.sql.AnalysisException
import org.apache.spark.sql.catalyst.expressions.{EvalMode => _, _}
import org.apache.spark.sql.catalyst.util.StringUtils
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.array.ByteArrayMethods
import org.apache.spark.unsafe.types.UTF8String

/** Functions that look for a string or a LIKE pattern in another. */
private object SearchFunctions extends Family {
  override val rows: Seq[FunctionRow] = Seq(
    row[Like]("like", "ilike")(like),
    row[LikeAll]("like")(e => likeMany("and", e.child, e.patterns, identity)),
    row[NotLikeAll]("like")(e => likeMany("and", e.child, e.patterns, Not)),
    row[LikeAny]("like")(e => likeMany("or", e.child, e.patterns, identity)),
    row[NotLikeAny]("like")(e => likeMany("or", e.child, e.patterns, Not)),
    row[StartsWith]("startswith")(call("starts_with")),
    row[EndsWith]("endswith")(call("ends_with")),
    row[Contains]("contains")(call("contains")),
    invoked(classOf[ByteArrayMethods], "startsWith", "startswith")(call("starts_with")),
    invoked(classOf[ByteArrayMethods], "endsWith", "endswith")(call("ends_with")),
    invoked(classOf[ByteArrayMethods], "contains", "contains")(call("contains")),
    row[StringInstr]("instr")(call("instr")),
    row[StringLocate]("locate", "position")(locate),
    row[StringReplace]("replace")(call("replace")),
    row[SubstringIndex]("substring_index")(substringIndex),
    row[FindInSet]("find_in_set")(call("find_in_set")),
    row[StringSplitSQL]("split_part") { e =>
      Native("split_at_text", e.dataType, (e.children :+ Literal(0)).map(Operand))
    }
  )

  /** split_part, which reaches the planner as an element of the split, or else the empty string. */
  def splitPart(split: StringSplitSQL, index: Expression): Term = {
    val native = Native("split_part", StringType, (split.children :+ index).map(Operand))
    index match {
      case IntegerLiteral(part) if part != 0 => native
      case _ => Deferred(native.copy(mode = EvalMode.ANSI))
    }
  }

  private def substringIndex(e: SubstringIndex): Term = e.countExpr match {
    case IntegerLiteral(count) if count != Int.MinValue => call("substring_index")(e)
    case _ => call("substring_index", EvalMode.ANSI)(e)
  }

  private def like(e: Like): Term = {
    if (e.escapeChar.isSurrogate) throw new Unsupported("LIKE needs a valid escape character")
    val arguments = (e.children :+ Literal(e.escapeChar.toString)).map(Operand)
    e.right match {
      case pattern if mayBeWide(pattern) && OlderAnswers.forWideLike =>
        throw OlderAnswers.unsupported("LIKE with a pattern that may go beyond the basic plane")
      case Literal(pattern: UTF8String, _) =>
        requireValid(pattern, e.escapeChar)
        // The replacement character also matches the invalid bytes that Java decodes to it.
        val isPlain = !pattern.toString.contains('\uFFFD')
        Native(if (isPlain) "like" else "like_any_pattern", BooleanType, arguments)
      case _ => Native("like_any_pattern", BooleanType, arguments, EvalMode.ANSI)
    }
  }

  private def mayBeWide(pattern: Expression): Boolean = pattern match {
    case Literal(text, _) => s"$text".exists(_.isSurrogate)
    case _ => true
  }

  private def requireValid(pattern: UTF8String, escape: Char): Unit =
    try StringUtils.escapeLikeRegex(pattern.toString, escape)
    catch { case _: AnalysisException => throw new Unsupported("LIKE needs a valid pattern") }

  private def likeMany(
      connective: String,
      value: Expression,
      patterns: Seq[UTF8String],
      outcome: Expression => Expression): Term = {
    // The value is repeated for each pattern, which nesting would multiply.
    if (value.exists(_.isInstanceOf[MultiLikeBase])) {
      throw new Unsupported("LIKE ANY and LIKE ALL cannot be nested")
    }
    patterns.filter(_ != null).foreach(requireValid(_, '\\'))
    val tests = patterns.map(pattern => new Like(value, Literal(pattern, StringType)))
    Native(connective, BooleanType, tests.map(outcome).map(Operand))
  }

  /** A null start gives zero, whatever the strings are. */
  private def locate(e: StringLocate): Term =
    if (e.start.nullable) {
      val parts = Seq(Operand(IsNull(e.start)), Operand(Literal(0)), call("locate")(e))
      Native("case", IntegerType, parts)
    } else {
      call("locate")(e)
    }
}
