package io.serac.spark.expressions

import io.serac.proto.EvalMode
import io.serac.spark.Settings
import io.serac.spark.expressions.Terms.{constant, literalText, partial}
import org.apache.spark.sql.catalyst.expressions.{EvalMode => SparkMode, _}
import org.apache.spark.sql.catalyst.expressions.objects.{InvokeLike, StaticInvoke}
import org.apache.spark.sql.catalyst.expressions.variant._
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types._

/** Making and reading variants. Spark gets those that are malformed, and makes the errors. */
private object VariantFunctions extends Family {
  override val rows: Seq[FunctionRow] = Seq(
    row[VariantGet]("variant_get", "try_variant_get")(get),
    invoked(VariantExpressionEvalUtils.getClass, "parseJson", "parse_json", "try_parse_json") { e =>
      parse(e.arguments.head, failsOnError(e))
    },
    invoked(VariantExpressionEvalUtils.getClass, "isVariantNull", "is_variant_null") { e =>
      Native("coalesce", BooleanType, Seq(partial("is_variant_null", e), constant(false)))
    }
  )

  /** The types of a variant's scalars, in the order of the engine's VariantKind. */
  private val ScalarTypes = Seq(
    BooleanType,
    LongType,
    FloatType,
    DoubleType,
    DecimalType(38, 18),
    DateType,
    TimestampType,
    TimestampNTZType,
    StringType,
    BinaryType)

  /** A cast from a variant. One of a part, as in `v:a::int`, need not copy the part first. */
  def cast(e: Cast): Term = {
    val (source, path) = e.child match {
      case part: VariantGet => (part.child, part.path)
      case whole => (whole, Literal("$"))
    }
    get(VariantGet(source, path, e.dataType, e.evalMode != SparkMode.TRY, e.timeZoneId))
  }

  def parse(text: Expression, failsOnError: Boolean): Term =
    Deferred(parsed(text, failsOnError, Nil))

  private def failsOnError(parsing: InvokeLike) = parsing.arguments.last == Literal.TrueLiteral

  /** Builds only the part at a path. A repeated name anywhere may still be an error. */
  private def parsed(text: Expression, failsOnError: Boolean, path: Seq[Term]): Term = {
    val dialect = if (path.isEmpty) JsonDialect.Standard else JsonDialect.UniqueNames
    val arguments = JsonDialect.document(text, dialect) ++ (constant(failsOnError) +: path)
    Native("parse_json", VariantType, arguments, EvalMode.ANSI)
  }

  private def get(e: VariantGet): Term = {
    val (source, path) = e.child match {
      case parsing: StaticInvoke if isNativeParsing(parsing) =>
        (parsed(parsing.arguments.head, failsOnError(parsing), steps(e)), Nil)
      case variant => (Operand(variant), steps(e))
    }
    val (function, settings) = e.dataType match {
      case VariantType => ("variant_part", Nil)
      case nested @ (_: ArrayType | _: MapType | _: StructType) =>
        throw new Unsupported(s"reading a variant as ${nested.simpleString} is not supported")
      case _ =>
        ("variant_get", constant(e.failOnError) +: ScalarTypes.map(conversion(_, e)))
    }
    Deferred(Native(function, e.dataType, source +: (settings ++ path), EvalMode.ANSI))
  }

  private def isNativeParsing(e: StaticInvoke): Boolean =
    e.staticObject == VariantExpressionEvalUtils.getClass && e.functionName == "parseJson" &&
      !Functions.translate(e, Settings.DisabledFunctions(SQLConf.get)).isInstanceOf[Hosted]

  private def steps(e: VariantGet): Seq[Term] = {
    val path = literalText(e.path, "a variant's path")
    val found =
      try VariantPathParser.parse(path)
      catch { case _: NumberFormatException => None }
    found.getOrElse(throw new Unsupported("a variant's path is not valid")).toSeq.map {
      case ObjectExtraction(name) => constant(name)
      case ArrayExtraction(index) => constant(index)
    }
  }

  /** variant.c says what the literals mean. A number becomes a timestamp by a rule of its own. */
  private def conversion(from: DataType, e: VariantGet): Term = {
    val cast = Cast(BoundReference(0, from, false), e.dataType, e.timeZoneId, SparkMode.TRY)
    (from, e.dataType) match {
      case (_, to) if !Cast.canAnsiCast(from, to) => constant(false)
      case (LongType | _: DecimalType, TimestampType) => constant(true)
      case _ => if (Functions.isNative(cast)) Lambda(Seq(from), cast) else constant(true)
    }
  }
}
