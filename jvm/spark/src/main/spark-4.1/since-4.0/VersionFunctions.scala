package io.serac.spark.expressions

import org.apache.spark.sql.catalyst.expressions.{EvalMode => _, _}
import org.apache.spark.sql.catalyst.expressions.json.{JsonExpressionUtils, StructsToJsonEvaluator}

import io.serac.proto.EvalMode
import io.serac.spark.expressions.EncodingFunctions.ofUtf8
import io.serac.spark.expressions.Terms.constant

/** The functions that only Spark 4 has, or has in this form. */
private object VersionFunctions {
  object Text extends Family {
    private val Utilities = classOf[ExpressionImplUtils]
    private val Json = classOf[JsonExpressionUtils]

    override val rows: Seq[FunctionRow] = Seq(
      invoked(classOf[Encode], "encode", "encode")(ofUtf8("repair_utf8_as_java", EvalMode.LEGACY)),
      invoked(classOf[StringDecode], "decode", "decode") { e =>
        val replacesMalformed = e.arguments.last == Literal.TrueLiteral
        if (replacesMalformed) ofUtf8("repair_utf8_as_java", EvalMode.LEGACY)(e)
        else ofUtf8("validate_utf8", EvalMode.ANSI)(e)
      },
      invoked("string", "isValid", "is_valid_utf8")(call("is_valid_utf8")),
      invoked("string", "makeValid", "make_valid_utf8")(call("repair_utf8")),
      invoked(
        Utilities,
        "validateUTF8String",
        "validate_utf8")(call("validate_utf8", EvalMode.ANSI)),
      invoked(Utilities, "tryValidateUTF8String", "try_validate_utf8")(call("validate_utf8")),
      invoked(Utilities, "quote", "quote") { e =>
        val text = call("repair_utf8_as_java")(e)
        val escaped = Native("replace", e.dataType, Seq(text, constant("'"), constant("\\'")))
        StringFunctions.join(Seq(constant("'"), escaped, constant("'")))
      },
      invoked(UrlCodec.getClass, "encode", "url_encode")(call("url_encode")),
      invoked(UrlCodec.getClass, "decode", "url_decode", "try_url_decode") { e =>
        Deferred(call("url_decode", EvalMode.ANSI)(e))
      },
      invoked(classOf[url.ParseUrlEvaluator], "evaluate", "parse_url", "try_parse_url") { e =>
        val evaluator = e.children.head.eval().asInstanceOf[url.ParseUrlEvaluator]
        UrlFunctions.parse(e.arguments, evaluator.failOnError)
      },
      invoked(Json, "lengthOfJsonArray", "json_array_length") { e =>
        JsonFunctions.reading("json_array_length", e)
      },
      invoked(Json, "jsonObjectKeys", "json_object_keys") { e =>
        JsonFunctions.reading("json_object_keys", e)
      },
      invoked(classOf[StructsToJsonEvaluator], "evaluate", "to_json") { e =>
        e.children.head match {
          case Literal(StructsToJsonEvaluator(options, _, zone), _) =>
            JsonPrinting(e.arguments.head, options, zone)
          case _ => throw new Unsupported("the options of to_json must be literals")
        }
      }
    ) ++ VariantFunctions.rows
  }

  object Time extends Family {
    override val rows: Seq[FunctionRow] = Seq(
      row[DayName]("dayname")(TimeTextFunctions.name("EEE")),
      row[MonthName]("monthname")(TimeTextFunctions.name("MMM")))
  }

  object Nested extends Family {
    override val rows: Seq[FunctionRow] = Seq(row[KnownNotContainsNull]()(onlyChild))
  }

  def castVariant(e: Cast): Term = VariantFunctions.cast(e)

  def parseVariant(text: Expression): Term = VariantFunctions.parse(text, failsOnError = true)

  def parsesVariant(e: Expression): Boolean = VariantFunctions.isParsing(e)

  def parseVariantFields(e: JsonFields): Term = VariantFunctions.parseFields(e)

  def variantField(e: Expression): Option[String] = VariantFunctions.field(e)

  /** In one line. */
  def base64(bytes: Expression): Expression = Base64(bytes, chunkBase64 = false).replacement

  def isVariable(e: Expression): Boolean = e.isInstanceOf[VariableReference]
}
