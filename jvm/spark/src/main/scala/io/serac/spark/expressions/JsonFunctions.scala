package io.serac.spark.expressions

import scala.collection.compat._

import org.apache.spark.sql.catalyst.expressions.{EvalMode => _, _}

import io.serac.proto.EvalMode
import io.serac.spark.expressions.Terms.{constant, literalText}

/** Functions of JSON text. Spark gets the documents that come near Jackson's limits. */
private object JsonFunctions extends Family {
  private val EveryElement = -1
  private val Named = """(?s)Named\((.*)\)""".r
  private val Index = """Index\((.*)\)""".r

  override val rows: Seq[FunctionRow] = Seq(row[GetJsonObject]("get_json_object")(getJsonObject))

  private def getJsonObject(e: GetJsonObject): Term = {
    def invalid = new Unsupported("a JSON path that can match nothing is not supported")
    val path = literalText(e.path, "a JSON path")
    val parsed =
      try VersionFunctions.parseJsonPath(path)
      catch { case _: NumberFormatException => None }
    // The classes of the instructions are private, but they print what they hold.
    val steps = parsed.getOrElse(throw invalid).map(_.toString).grouped(2).map {
      case Seq("Key", Named(name)) => constant(name)
      case Seq("Subscript", Index(index)) =>
        constant(index.toIntOption.getOrElse(throw invalid))
      case Seq("Subscript", "Wildcard") => constant(EveryElement)
      case _ => throw invalid
    }
    Deferred(Native("get_json_object", e.dataType, Operand(e.json) +: steps.toList, EvalMode.ANSI))
  }
}
