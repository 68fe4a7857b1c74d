package io.serac.spark.expressions

import org.apache.spark.sql.catalyst.expressions.{EvalMode => _, _}
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

import io.serac.proto.EvalMode

/** Conversions between text, bytes and digits. */
private object EncodingFunctions extends Family {
  override val rows: Seq[FunctionRow] = Seq(
    row[Ascii]("ascii")(call("ascii")),
    row[Chr]("chr", "char")(call("chr")),
    row[Bin]("bin")(call("bin")),
    row[Hex]("hex")(e => call(if (e.child.dataType == LongType) "hex_of_long" else "hex")(e)),
    row[Unhex]("unhex", "to_binary")(e => call("unhex", Modes.ansiIf(e.failOnError))(e)),
    row[Conv]("conv")(e => call("conv", Modes.ansiIf(e.ansiEnabled))(e)),
    invoked(classOf[Base64], "encode", "base64")(call("base64")),
    invoked(classOf[ExpressionImplUtils], "isLuhnNumber", "luhn_check") { e =>
      Deferred(call("luhn_check", EvalMode.ANSI)(e))
    },
    row[UnBase64]("unbase64")(unbase64)
  )

  /** The strict form also skips white space beyond ASCII, which is left to Spark. */
  private def unbase64(e: UnBase64): Term = {
    val arguments = Seq(e.child, Literal(e.failOnError)).map(Operand)
    val native = Native("unbase64", BinaryType, arguments, EvalMode.ANSI)
    if (e.failOnError) Deferred(native) else native
  }

  /** For a function whose operands are a value and a character set. */
  def ofUtf8(function: String, mode: EvalMode)(e: Expression): Term = e.children(1) match {
    case Literal(charset: UTF8String, _) if charset.toString.equalsIgnoreCase("UTF-8") =>
      Native(function, e.dataType, Seq(Operand(e.children.head)), mode)
    case _ => throw new Unsupported("the character set must be the literal UTF-8")
  }
}
