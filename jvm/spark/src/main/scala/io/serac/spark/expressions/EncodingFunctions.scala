package io.serac.spark.expressions

import io.serac.proto.EvalMode
import org.apache.spark.sql.catalyst.expressions.{EvalMode => _, _}
import org.apache.spark.sql.catalyst.expressions.objects.InvokeLike
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

/** Conversions between text, bytes and digits. */
private object EncodingFunctions extends Family {
  private val Utilities = classOf[ExpressionImplUtils]

  override val rows: Seq[FunctionRow] = Seq(
    row[Ascii]("ascii")(call("ascii")),
    row[Chr]("chr", "char")(call("chr")),
    row[Bin]("bin")(call("bin")),
    row[Hex]("hex")(e => call(if (e.child.dataType == LongType) "hex_of_long" else "hex")(e)),
    row[Unhex]("unhex", "to_binary")(e => call("unhex", Modes.ansiIf(e.failOnError))(e)),
    row[Conv]("conv")(e => call("conv", Modes.ansiIf(e.ansiEnabled))(e)),
    invoked(classOf[Base64], "encode", "base64")(call("base64")),
    row[UnBase64]("unbase64")(unbase64),
    invoked(classOf[Encode], "encode", "encode")(ofUtf8("repair_utf8_as_java", EvalMode.LEGACY)),
    invoked(classOf[StringDecode], "decode", "decode")(decode),
    invoked("string", "isValid", "is_valid_utf8")(call("is_valid_utf8")),
    invoked("string", "makeValid", "make_valid_utf8")(call("repair_utf8")),
    invoked(Utilities, "validateUTF8String", "validate_utf8")(call("validate_utf8", EvalMode.ANSI)),
    invoked(Utilities, "tryValidateUTF8String", "try_validate_utf8")(call("validate_utf8")),
    invoked(UrlCodec.getClass, "encode", "url_encode")(call("url_encode")),
    invoked(UrlCodec.getClass, "decode", "url_decode", "try_url_decode") { e =>
      Deferred(call("url_decode", EvalMode.ANSI)(e))
    }
  )

  /** The strict form also skips white space beyond ASCII, which is left to Spark. */
  private def unbase64(e: UnBase64): Term = {
    val arguments = Seq(e.child, Literal(e.failOnError)).map(Operand)
    val native = Native("unbase64", BinaryType, arguments, EvalMode.ANSI)
    if (e.failOnError) Deferred(native) else native
  }

  /** The last argument says whether malformed bytes are replaced. */
  private def decode(e: InvokeLike): Term = e.arguments.last match {
    case Literal.TrueLiteral => ofUtf8("repair_utf8_as_java", EvalMode.LEGACY)(e)
    case _ => ofUtf8("validate_utf8", EvalMode.ANSI)(e)
  }

  private def ofUtf8(function: String, mode: EvalMode)(e: InvokeLike): Term = e.arguments(1) match {
    case Literal(charset: UTF8String, _) if charset.toString.equalsIgnoreCase("UTF-8") =>
      Native(function, e.dataType, Seq(Operand(e.arguments.head)), mode)
    case _ => throw new Unsupported("the character set must be the literal UTF-8")
  }
}
