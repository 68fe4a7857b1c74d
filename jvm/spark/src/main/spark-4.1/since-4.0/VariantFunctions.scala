package io.serac.spark.expressions

import scala.util.Try

import io.serac.proto.EvalMode
import io.serac.spark.Settings
import io.serac.spark.expressions.Terms.{constant, literalText, partial}
import org.apache.spark.sql.catalyst.expressions.{EvalMode => SparkMode, _}
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke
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

  def isParsing(e: Expression): Boolean = e match {
    case call: StaticInvoke =>
      call.staticObject == VariantExpressionEvalUtils.getClass && call.functionName == "parseJson"
    case _ => false
  }

  def parseFields(e: JsonFields): Term = {
    val document = JsonDialect.document(e.child.children.head, JsonDialect.UniqueNames)
    val arguments = document ++ (constant(failsOnError(e.child)) +: e.names.map(constant))
    Deferred(Native("parse_json_fields", VariantType, arguments, EvalMode.ANSI))
  }

  /** The name with which a path into a variant starts. */
  def field(e: Expression): Option[String] = e match {
    case get: VariantGet =>
      Try(pathOf(get).head).toOption.collect { case ObjectExtraction(name) => name }
    case _ => None
  }

  private def failsOnError(parsing: Expression) = parsing.children.last == Literal.TrueLiteral

  /** Builds only the part at a path. A repeated name anywhere may still be an error. */
  private def parsed(text: Expression, failsOnError: Boolean, path: Seq[Term]): Term = {
    val dialect = if (path.isEmpty) JsonDialect.Standard else JsonDialect.UniqueNames
    val arguments = JsonDialect.document(text, dialect) ++ (constant(failsOnError) +: path)
    Native("parse_json", VariantType, arguments, EvalMode.ANSI)
  }

  private def get(e: VariantGet): Term = {
    val steps = pathOf(e).map {
      case ObjectExtraction(name) => constant(name)
      case ArrayExtraction(index) => constant(index)
    }
    def isEnabled =
      !Functions.translate(e.child, Settings.DisabledFunctions(SQLConf.get)).isInstanceOf[Hosted]
    Deferred(
      if (!isParsing(e.child) || !isEnabled) read(Operand(e.child), steps, e)
      else read(parsed(e.child.children.head, failsOnError(e.child), steps), Nil, e))
  }

  /** The value at a path as the type of `e`, in its mode and zone. */
  private def read(variant: Term, path: Seq[Term], e: VariantGet): Term = {
    def native(function: String, result: DataType, settings: Term*) =
      Native(function, result, variant +: (settings ++ path), EvalMode.ANSI)
    val strict = constant(e.failOnError)
    e.dataType match {
      case VariantType => native("variant_part", VariantType)
      case ArrayType(element, _) =>
        val each = e.copy(BoundReference(0, VariantType, nullable = true), Literal("$"), element)
        val cast = Lambda(Seq(VariantType, IntegerType), each)
        Functions.lambdaHostReason(cast).foreach(reason => throw new Unsupported(reason))
        val elements = native("variant_elements", ArrayType(VariantType), strict)
        Native("array_transform", e.dataType, Seq(elements, cast))
      case StructType(fields) if fields.map(_.name).distinct.length == fields.length =>
        val values = fields.toSeq.map { field =>
          read(variant, path :+ constant(field.name), e.copy(targetType = field.dataType))
        }
        val isObject = native("variant_is_object", BooleanType, strict)
        val otherwise = Operand(Literal(null, e.dataType))
        Native("case", e.dataType, Seq(isObject, Native("struct", e.dataType, values), otherwise))
      case nested @ (_: MapType | _: StructType) =>
        throw new Unsupported(s"reading a variant as ${nested.simpleString} is not supported")
      case _ => native("variant_get", e.dataType, strict +: ScalarTypes.map(conversion(_, e)): _*)
    }
  }

  private def pathOf(e: VariantGet): Seq[VariantPathSegment] = {
    val path = literalText(e.path, "a variant's path")
    val found =
      try VariantPathParser.parse(path)
      catch { case _: NumberFormatException => None }
    found.getOrElse(throw new Unsupported("a variant's path is not valid")).toSeq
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
