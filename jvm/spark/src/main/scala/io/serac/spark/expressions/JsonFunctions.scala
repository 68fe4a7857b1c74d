package io.serac.spark.expressions

import scala.collection.compat._

import org.apache.spark.sql.catalyst.expressions.{EvalMode => _, _}
import org.apache.spark.sql.catalyst.util.DropMalformedMode
import org.apache.spark.sql.serac.Version

import io.serac.proto.EvalMode
import io.serac.spark.expressions.Terms.{constant, literalText}

/** Functions of JSON text. Spark gets the documents that the engine cannot be sure of. */
private object JsonFunctions extends Family {
  private val EveryElement = -1
  private val Named = """(?s)Named\((.*)\)""".r
  private val Index = """Index\((.*)\)""".r

  override val rows: Seq[FunctionRow] = Seq(
    row[GetJsonObject]("get_json_object")(getJsonObject),
    row[JsonToStructs]("from_json")(fromJson(_, None)),
    row[JsonFields]() {
      case JsonFields(parsing: JsonToStructs, names) => fromJson(parsing, Some(names.toSet))
      case e if VersionFunctions.parsesVariant(e.child) => VersionFunctions.parseVariantFields(e)
      case computedAhead => onlyChild(computedAhead)
    },
    row[JsonRecord]()(_.term),
    row[JsonTupleRow]("json_tuple") { e =>
      val names = e.children.tail.map(name => constant(literalText(name, "a field of json_tuple")))
      reading("json_tuple", e, names)
    }
  )

  /** A function of the text that is the expression's first child. */
  def reading(function: String, e: Expression, more: Seq[Term] = Nil): Term = {
    val arguments = JsonDialect.document(e.children.head, JsonDialect.Hive) ++ more
    Deferred(Native(function, e.dataType, arguments, EvalMode.ANSI))
  }

  private def fromJson(e: JsonToStructs, used: Option[Set[String]]): Term = e.dataType match {
    case Version.Variant => VersionFunctions.parseVariant(e.child)
    case dataType =>
      val settings = JsonLayout.settings(e.options, e.timeZoneId)
      if (settings.mode == DropMalformedMode) {
        throw new Unsupported("from_json has no mode DROPMALFORMED")
      }
      Deferred(new JsonParsing(dataType, settings, used).call(e.child, 0, 0))
  }

  private def getJsonObject(e: GetJsonObject): Term = {
    def invalid = new Unsupported("a JSON path that can match nothing is not supported")
    val path = literalText(e.path, "a JSON path")
    val parsed =
      try Version.parseJsonPath(path)
      catch { case _: NumberFormatException => None }
    // The classes of the instructions are private, but they print what they hold.
    val steps = parsed.getOrElse(throw invalid).map(_.toString).grouped(2).map {
      case Seq("Key", Named(name)) => constant(name)
      case Seq("Subscript", Index(index)) =>
        constant(index.toIntOption.getOrElse(throw invalid))
      case Seq("Subscript", "Wildcard") => constant(EveryElement)
      case _ => throw invalid
    }
    reading("get_json_object", e, steps.toList)
  }
}
