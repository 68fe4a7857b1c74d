package io.serac.spark.expressions

import org.apache.spark.sql.catalyst.expressions.{Expression, Literal}
import org.apache.spark.sql.types.{BinaryType, StringType}

import io.serac.proto.EvalMode
import io.serac.spark.expressions.Terms.{constant, literalText}

/** `parse_url`. The parts of one URL share its layout, which is one node of the graph. */
private object UrlFunctions {
  private val Parts =
    Seq("PROTOCOL", "AUTHORITY", "USERINFO", "HOST", "PATH", "QUERY", "FILE", "REF")

  /** Spark reads a key as a regular expression. Such a one stands for itself. */
  private val PlainKey = """[\p{L}\p{N}_\-%:/,;@~!]*"""

  def parse(arguments: Seq[Expression], failOnError: Boolean): Term = {
    val url = Operand(arguments.head)
    val part = literalText(arguments(1), "the part of a URL")
    val (function, last) = arguments.lift(2) match {
      case None => ("url_part", constant(Parts.indexOf(part)))
      case _ if part != "QUERY" => throw new Unsupported("only the query of a URL has keys")
      case Some(key @ Literal(text, _)) if text == null || text.toString.matches(PlainKey) =>
        ("url_parameter", Operand(key))
      case Some(key) if Constant.unapply(key) =>
        throw new Unsupported("a key of parse_url that is a regular expression is not supported")
      case Some(key) => ("url_parameter", Operand(key))
    }
    val layout = Native("url_layout", BinaryType, Seq(url))
    val operands = Seq(url, layout, constant(failOnError), last)
    Deferred(Native(function, StringType, operands, EvalMode.ANSI))
  }
}
