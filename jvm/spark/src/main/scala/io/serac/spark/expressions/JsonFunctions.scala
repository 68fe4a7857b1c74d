package io.serac.spark.expressions

import io.serac.spark.expressions.Terms.{constant, literalText, partial}
import io.serac.proto.EvalMode
import org.apache.spark.sql.catalyst.expressions.{EvalMode => _, _}
import org.apache.spark.sql.catalyst.expressions.json.{JsonExpressionUtils, JsonPathParser}

/** Functions of JSON text. Spark gets the documents that come near Jackson's limits. */
private object JsonFunctions extends Family {
  private val Utilities = classOf[JsonExpressionUtils]
  private val EveryElement = -1

  override val rows: Seq[FunctionRow] = Seq(
    row[GetJsonObject]("get_json_object")(getJsonObject),
    invoked(Utilities, "lengthOfJsonArray", "json_array_length") { e =>
      Deferred(partial("json_array_length", e))
    },
    invoked(Utilities, "jsonObjectKeys", "json_object_keys") { e =>
      Deferred(partial("json_object_keys", e))
    }
  )

  private def getJsonObject(e: GetJsonObject): Term = {
    def invalid = new Unsupported("a JSON path that can match nothing is not supported")
    val path = literalText(e.path, "a JSON path")
    val parsed =
      try JsonPathParser.parse(path)
      catch { case _: NumberFormatException => None }
    // The classes of the instructions are private, but they print what they hold.
    val steps = parsed.getOrElse(throw invalid).map(_.toString).grouped(2).map {
      case Seq("Key", s"Named($name)") => constant(name)
      case Seq("Subscript", s"Index($index)") =>
        constant(index.toIntOption.getOrElse(throw invalid))
      case Seq("Subscript", "Wildcard") => constant(EveryElement)
      case _ => throw invalid
    }
    val function =
      if (CastFunctions.PrintsAsJava17) "get_json_object_as_java_17" else "get_json_object"
    Deferred(Native(function, e.dataType, Operand(e.json) +: steps.toSeq, EvalMode.ANSI))
  }
}
