package io.serac.spark.expressions

import org.apache.spark.sql.catalyst.expressions.{EvalMode => _, _}
import org.apache.spark.sql.serac.Version
import org.apache.spark.unsafe.types.UTF8String

import io.serac.proto.EvalMode

/** Regular expressions whose pattern is a literal. */
private object RegexFunctions extends Family {
  override val rows: Seq[FunctionRow] = Seq(
    row[RLike]("rlike", "regexp", "regexp_like")(e => search("rlike", e, repeats = false)()),
    row[RegExpInStr]("regexp_instr")(instr),
    row[RegExpExtract]("regexp_extract", "regexp_substr") { e =>
      search("regexp_extract", e, repeats = false)(group(e))
    },
    row[RegExpExtractAll]("regexp_extract_all", "regexp_count") { e =>
      search("regexp_extract_all", e, repeats = true)(group(e))
    },
    row[RegExpReplace]("regexp_replace")(replace),
    row[StringSplit]("split")(split)
  )

  private def regexOf(e: Expression): JavaRegex = e.children(1) match {
    case Literal(pattern: UTF8String, _) => JavaRegex(pattern.toString)
    case _ => throw new Unsupported(s"${e.prettyName} needs a literal pattern")
  }

  private def search(function: String, e: Expression, repeats: Boolean, mayFail: Boolean = false)(
      operands: Expression*): Term = {
    val regex = regexOf(e)
    val guard = regex.guard(repeats)
    val arguments = (e.children.head +: operands) ++ Seq(Literal(regex.pcre), Literal(guard))
    val native = Native(function, e.dataType, arguments.map(Operand))
    if (mayFail || regex.hasLoops || guard.nonEmpty) Deferred(native.copy(mode = EvalMode.ANSI))
    else native
  }

  /** Spark ignores the group, unless it is null. */
  private def instr(e: RegExpInStr): Term = e.idx match {
    case _ if OlderAnswers.forMatchPositions => throw OlderAnswers.unsupported("regexp_instr")
    case IntegerLiteral(_) => search("regexp_instr", e, repeats = false)()
    case _ => throw new Unsupported("regexp_instr needs a literal group")
  }

  private def group(e: RegExpExtractBase): Expression = e.idx match {
    case IntegerLiteral(index) if index >= 0 && index <= regexOf(e).groupCount =>
      if (regexOf(e).unsureGroups(index)) throw unsureGroup
      e.idx
    case _ => throw new Unsupported(s"${e.prettyName} needs a literal group that the pattern has")
  }

  private def unsureGroup =
    new Unsupported("the text of a group within a loop or a lookaround is not supported")

  private def replace(e: RegExpReplace): Term = {
    val regex = regexOf(e)
    e.pos match {
      case IntegerLiteral(1) =>
      case _ if OlderAnswers.forReplacePositions =>
        throw OlderAnswers.unsupported("regexp_replace from a position")
      case IntegerLiteral(position) if position > 1 && !regex.looksBeforeRegion =>
      case _ => throw new Unsupported("regexp_replace is not supported from this position")
    }
    val literal = Some(e.rep).collect { case Literal(text: UTF8String, _) => text.toString }
    val unescaped = literal.map(_.replaceAll("""(?s)\\.|\$0(?!\d)""", " "))
    if (regex.unsureGroups.nonEmpty && unescaped.forall(_.contains('$'))) throw unsureGroup
    val reference = s"[$$][0-${regex.groupCount.min(9)}]"
    if (unescaped.exists(_.replaceAll(reference, "").exists(Set('\\', '$')))) {
      throw new Unsupported("a replacement must be valid, and refer to groups by number")
    }
    search("regexp_replace", e, repeats = true, mayFail = literal.isEmpty)(e.rep, e.pos)
  }

  private def split(e: StringSplit): Term = e.regex match {
    case Literal(UTF8String.EMPTY_UTF8, _) =>
      if (Version.truncatesSplits) {
        throw OlderAnswers.unsupported("the legacy split into characters")
      }
      Native("split_characters", e.dataType, Seq(e.str, e.limit).map(Operand))
    case _ =>
      regexOf(e).plainText.filter(_.nonEmpty) match {
        case Some(delimiter) =>
          Native("split_at_text", e.dataType, Seq(e.str, Literal(delimiter), e.limit).map(Operand))
        case None => search("regexp_split", e, repeats = true)(e.limit)
      }
  }
}
