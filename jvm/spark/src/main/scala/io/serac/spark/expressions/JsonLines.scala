package io.serac.spark.expressions

import scala.util.Try

import org.apache.spark.SPARK_VERSION
import org.apache.spark.sql.catalyst.expressions.{BoundReference, Expression, Unevaluable}
import org.apache.spark.sql.catalyst.expressions.UnaryExpression
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.serac.JsonSettings
import org.apache.spark.sql.types.{StringType, StructType}

/** How the engine reads the lines of JSON files with some options. Throws [[Unsupported]]. */
final class JsonLines(options: Map[String, String], conf: SQLConf) {
  val settings: JsonSettings = JsonLayout.settings(options, Some(conf.sessionLocalTimeZone))

  settings.encoding.filterNot(_.matches("(?i)utf-?8")).foreach { encoding =>
    throw new Unsupported(s"JSON in the encoding $encoding is not supported")
  }

  /** As json_reader.h has it. */
  def dialect: Int = JsonDialect.of(settings)

  /**
   * The fields of a line, which is the one column. It fails where Spark must parse that.
   *
   * @param doubtsSyntax
   *   whether Spark must parse every malformed line
   */
  def record(schema: StructType, doubtsSyntax: Boolean): Expression = {
    val keepsText = settings.encoding.isEmpty && !SPARK_VERSION.startsWith("3.") &&
      Try(conf.getConfString("spark.sql.json.enableExactStringParsing").toBoolean).getOrElse(false)
    val more = JsonDialect.bits(
      JsonParsing.ReadsLines -> true,
      JsonParsing.KeepsText -> keepsText,
      JsonParsing.DoubtsSyntax -> doubtsSyntax)
    val record = JsonRecord(BoundReference(0, StringType, nullable = false), schema, settings, more)
    Functions.hostReasons(record, conf).foreach(reason => throw new Unsupported(reason))
    record
  }
}

private final case class JsonRecord(
    child: Expression,
    dataType: StructType,
    @transient settings: JsonSettings,
    options: Int)
    extends UnaryExpression
    with Unevaluable {
  def term: Term =
    new JsonParsing(dataType, settings, None).call(child, JsonDialect.FromBytes, options)

  override protected def withNewChildInternal(other: Expression): Expression = copy(child = other)
}
