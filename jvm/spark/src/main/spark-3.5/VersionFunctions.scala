package io.serac.spark.expressions

import org.apache.spark.sql.catalyst.expressions.{EvalMode => _, _}

import io.serac.proto.EvalMode
import io.serac.spark.expressions.EncodingFunctions.ofUtf8
import io.serac.spark.expressions.Terms.constant

/** The functions that have another form in Spark 3.5. */
private object VersionFunctions {
  object Text extends Family {
    override val rows: Seq[FunctionRow] = Seq(
      row[Encode]("encode")(ofUtf8("repair_utf8_as_java", EvalMode.LEGACY)),
      row[StringDecode]("decode")(ofUtf8("repair_utf8_as_java", EvalMode.LEGACY)),
      invoked(UrlCodec.getClass, "encode", "url_encode")(ofUtf8("url_encode", EvalMode.LEGACY)),
      invoked(UrlCodec.getClass, "decode", "url_decode") { e =>
        val arguments = Seq(Operand(e.arguments.head), constant(true))
        Deferred(Native("url_decode", e.dataType, arguments, EvalMode.ANSI))
      },
      row[ParseUrl]("parse_url")(e => UrlFunctions.parse(e.children, e.failOnError)),
      row[LengthOfJsonArray]("json_array_length")(JsonFunctions.reading("json_array_length", _)),
      row[JsonObjectKeys]("json_object_keys")(JsonFunctions.reading("json_object_keys", _)),
      row[StructsToJson]("to_json")(e => JsonPrinting(e.child, e.options, e.timeZoneId))
    )
  }

  object Time extends Family {
    override val rows: Seq[FunctionRow] = Nil
  }

  object Nested extends Family {
    override val rows: Seq[FunctionRow] = Seq(row[ArrayAppend]("array_append") { e =>
      NestedFunctions.insert(ArrayInsert(e.left, Literal(-1), e.right, false))
    })
  }

  def castVariant(e: Cast): Term = throw CastFunctions.unsupported(e.child.dataType, e.dataType)

  def parseVariant(text: Expression): Term = throw JsonLayout.unsupported(text.dataType)

  def parsesVariant(e: Expression): Boolean = false

  def parseVariantFields(e: JsonFields): Term = parseVariant(e.child)

  def variantField(e: Expression): Option[String] = None

  /** In one line. */
  def base64(bytes: Expression): Expression = Base64(bytes, chunkBase64 = false).replacement

  def isVariable(e: Expression): Boolean = false
}
