package io.serac.spark.expressions

import org.apache.spark.sql.AnalysisException
import org.apache.spark.sql.catalyst.expressions.{EvalMode => _, _}
import org.apache.spark.sql.catalyst.util.StringUtils
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

/** Strings. */
private object TextFunctions extends Family {
  override val rows: Seq[FunctionRow] = Seq(
    row[Like]("like")(like),
    row[StartsWith]("startswith")(call("starts_with")),
    row[EndsWith]("endswith")(call("ends_with")),
    row[Contains]("contains")(call("contains")),
    row[Substring]("substring", "substr")(call("substring")),
    row[Length]("length")(call("length")),
    row[OctetLength]("octet_length")(call("octet_length"))
  )

  private def like(e: Like): Term = e.right match {
    case Literal(pattern: UTF8String, _) if isPlain(pattern.toString, e.escapeChar) =>
      Native("like", BooleanType, (e.children :+ Literal(e.escapeChar.toString)).map(Operand))
    case _ => throw new Unsupported("LIKE needs a valid literal pattern")
  }

  /** The replacement character would also match the invalid bytes that Java decodes to it. */
  private def isPlain(pattern: String, escape: Char): Boolean =
    try !escape.isSurrogate && !StringUtils.escapeLikeRegex(pattern, escape).contains('\uFFFD')
    catch { case _: AnalysisException => false }
}
