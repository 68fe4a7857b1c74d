package io.serac.spark.expressions

import io.serac.proto.EvalMode
import org.apache.spark.sql.catalyst.expressions.{EvalMode => _, _}
import org.apache.spark.sql.catalyst.util.CharVarcharCodegenUtils
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.{ByteArray, UTF8String}

/** Measuring, cutting, joining and padding. */
private object StringFunctions extends Family {
  private val KernelOperands = 8

  /** A literal count up to this is safe to try on rows that Spark would not reach. */
  private val HarmlessCount = 1000

  private val Lengths = classOf[CharVarcharCodegenUtils]

  override val rows: Seq[FunctionRow] = Seq(
    row[Length]("length", "len", "char_length", "character_length")(call("length")),
    row[OctetLength]("octet_length")(call("octet_length")),
    row[BitLength]("bit_length")(bitLength),
    row[Substring]("substring", "substr", "left", "right")(call("substring")),
    row[Concat]("concat", "||")(concat),
    row[ConcatWs]("concat_ws")(call("concat_ws")),
    row[Elt]("elt")(e => call("elt", Modes.ansiIf(e.failOnError))(e)),
    row[StringTrim]("trim", "btrim")(trim("trim")),
    row[StringTrimLeft]("ltrim")(trim("ltrim")),
    row[StringTrimRight]("rtrim")(trim("rtrim")),
    row[StringLPad]("lpad")(grow("lpad")),
    row[StringRPad]("rpad")(grow("rpad")),
    invoked(classOf[ByteArray], "lpad", "lpad")(padBinary("lpad")),
    invoked(classOf[ByteArray], "rpad", "rpad")(padBinary("rpad")),
    row[StringRepeat]("repeat")(grow("repeat")),
    row[StringSpace]("space")(e => grow("repeat")(StringRepeat(Literal(" "), e.child))),
    row[Reverse]("reverse")(reverse),
    row[StringTranslate]("translate")(call("translate")),
    row[Overlay]("overlay")(overlay),
    row[Mask]("mask")(mask),
    row[Levenshtein]("levenshtein")(levenshtein),
    row[SoundEx]("soundex")(call("soundex")),
    row[Empty2Null]()(call("null_if_empty")),
    invoked(Lengths, "readSidePadding")(call("read_char")),
    invoked(Lengths, "charTypeWriteSideCheck")(call("write_char", EvalMode.ANSI)),
    invoked(Lengths, "varcharTypeWriteSideCheck")(call("write_varchar", EvalMode.ANSI))
  )

  private def bitLength(e: BitLength): Term =
    Native("multiply", IntegerType, Seq(call("octet_length")(e), Operand(Literal(8))))

  private def concat(e: Concat): Term = e.dataType match {
    case _: ArrayType => NestedFunctions.concat(e)
    case _ => join(e.children.map(Operand), e.dataType)
  }

  /** Strings or binaries end to end; null if any is. */
  def join(parts: Seq[Term], dataType: DataType = StringType): Term =
    if (parts.isEmpty) Operand(Literal(""))
    else if (parts.size <= KernelOperands) Native("concat", dataType, parts)
    else join(parts.grouped(KernelOperands).map(join(_, dataType)).toList, dataType)

  private def reverse(e: Reverse): Term = e.dataType match {
    case _: ArrayType => NestedFunctions.reverse(e)
    case StringType => call("reverse_string")(e)
    case other => throw new Unsupported(s"reverse of ${other.simpleString} is not supported")
  }

  private def trim(function: String)(e: Expression): Term =
    if (e.children.size == 1) call(function)(e)
    else {
      val native = call(s"${function}_characters")(e)
      if (OlderAnswers.forInvalidTrim) OlderAnswers.checking("validate_utf8", native) else native
    }

  private def overlay(e: Overlay): Term =
    if (e.dataType == BinaryType && OlderAnswers.forBinaryOverlay) {
      throw OlderAnswers.unsupported("overlay of binary")
    } else call("overlay")(e)

  private def padBinary(function: String)(e: Expression): Term = {
    val mayBeNegative = IntegerLiteral.unapply(e.children(1)).forall(_ < 0)
    if (mayBeNegative && OlderAnswers.forNegativePadding) {
      throw OlderAnswers.unsupported(s"$function of binary to a length that may be negative")
    }
    grow(function)(e)
  }

  /** A call whose second argument says how large its result is. */
  private def grow(function: String)(e: Expression): Term = e.children(1) match {
    case IntegerLiteral(count) if count <= HarmlessCount => call(function)(e)
    case _ => call(function, EvalMode.ANSI)(e)
  }

  private def mask(e: Mask): Term = {
    val masks = e.children.tail.map {
      case Literal(null, _) => Literal("")
      case literal @ Literal(text: UTF8String, _)
          if text.toString.length == 1 && text == UTF8String.fromString(text.toString) =>
        literal
      case _ => throw new Unsupported("mask needs literal characters of the basic plane")
    }
    Deferred(Native("mask", e.dataType, (e.input +: masks).map(Operand), EvalMode.ANSI))
  }

  private def levenshtein(e: Levenshtein): Term =
    call("levenshtein")(e.copy(threshold = e.threshold.orElse(Some(Literal(Int.MaxValue)))))
}
