package io.serac.spark.expressions

import org.apache.spark.sql.catalyst.expressions.{EvalMode => _, _}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.serac.Version
import org.apache.spark.sql.types._

import io.serac.spark.expressions.Terms.{constant, relabel}

/** Casts, and those among them that involve no date, timestamp or interval. */
private object CastFunctions extends Family {

  override val rows: Seq[FunctionRow] = Seq(
    row[Cast]("cast", "try_cast")(cast),
    row[ToPrettyString]()(prettyString),
    // It only changes the error, which Spark makes if the cast fails.
    row[CheckOverflowInTableInsert]()(e => Deferred(Operand(e.child)))
  )

  private def cast(e: Cast): Term = {
    val operand = Operand(e.child)
    (e.child.dataType, e.dataType) match {
      case (from, to) if from == to => operand
      case (NullType, to) if !Functions.canFail(e.child) => Operand(Literal(null, to))
      case (NullType, to) =>
        Native("case", to, Seq(IsNull(e.child), Literal(null, to), Literal(null, to)).map(Operand))
      case (_: ArrayType | _: MapType | _: StructType, StringType) =>
        if (SQLConf.get.getConf(SQLConf.LEGACY_COMPLEX_TYPES_TO_STRING)) {
          throw new Unsupported("the legacy cast of a nested value to a string is not supported")
        }
        nestedText(e.child)(part => Coalesce(Seq(e.copy(child = part), Literal("null"))))
      case (_: ArrayType | _: MapType | _: StructType, _) => NestedFunctions.cast(e)
      case (Version.Variant, _) => VersionFunctions.castVariant(e)
      case (_: NumericType | BooleanType, _: NumericType | BooleanType) =>
        call("cast", Modes.ofCast(e))(e)
      case (StringType, _: DecimalType) if OlderAnswers.forDecimalExponents =>
        OlderAnswers.checking("validate_exponent", call("text_to_number", Modes.ofCast(e))(e))
      case (StringType, _: NumericType | BooleanType) => call("text_to_number", Modes.ofCast(e))(e)
      case (StringType, BinaryType) | (BinaryType, StringType) => relabel(operand, e.dataType)
      case (ByteType | ShortType | IntegerType | LongType, BinaryType) =>
        call("integer_to_bytes")(e)
      case (_, StringType) => text(e, plainDecimals = e.ansiEnabled)
      case _ => TimeCasts(e)
    }
  }

  private def text(e: UnaryExpression with TimeZoneAwareExpression, plainDecimals: Boolean): Term =
    e.child.dataType match {
      case StringType => onlyChild(e)
      case _: DecimalType if plainDecimals => call("decimal_to_plain_text")(e)
      case _: NumericType | BooleanType => call("number_to_text")(e)
      case _ => TimeCasts.text(e)
    }

  private def prettyString(e: ToPrettyString): Term = {
    val printed = e.child.dataType match {
      case NullType => Operand(Cast(e.child, StringType))
      case _: ArrayType | _: MapType | _: StructType => nestedText(e.child)(p => e.copy(child = p))
      case _ => text(e, plainDecimals = true)
    }
    Native("coalesce", e.dataType, Seq(printed, constant("NULL")))
  }

  /** `print` gives the text of a part, even of a null one. */
  private def nestedText(value: Expression)(print: Expression => Expression): Term = {
    if (Types.holds(value.dataType)(_ == Version.Variant)) {
      throw unsupported(value.dataType, StringType)
    }
    def enclosed(open: String, parts: Seq[Term], close: String) =
      StringFunctions.join(constant(open) +: parts :+ constant(close))
    def listed(array: Expression)(item: Expression => Expression) = {
      val items = NestedFunctions.each(array, ArrayType(StringType))(item)
      Seq(Native("array_join", StringType, Seq(items, constant(", "))))
    }
    value.dataType match {
      case struct: StructType =>
        val fields = struct.indices.map(i => Operand(print(GetStructField(value, i))))
        val whole = enclosed("{", fields.flatMap(Seq(constant(", "), _)).drop(1), "}")
        val nothing = Seq(IsNull(value), Literal(null, StringType)).map(Operand)
        Native("case", StringType, nothing :+ whole)
      case _: MapType =>
        val entries = listed(MapEntries(value)) { entry =>
          val parts = Seq(0, 1).map(i => print(GetStructField(entry, i)))
          Concat(Seq(parts.head, Literal(" -> "), parts.last))
        }
        enclosed("{", entries, "}")
      case _ => enclosed("[", listed(value)(print), "]")
    }
  }

  def unsupported(from: DataType, to: DataType): Unsupported =
    new Unsupported(s"a cast from ${from.simpleString} to ${to.simpleString} is not supported")
}
