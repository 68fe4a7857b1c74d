package io.serac.spark.expressions

import org.apache.spark.sql.catalyst.expressions.{BoundReference, Expression, Literal}
import org.apache.spark.sql.serac.JsonSettings
import org.apache.spark.sql.types._

/** What parsing and printing JSON share, above all the arguments that layout.h describes. */
private object JsonLayout {
  val Blank: Term = Operand(Literal(null, StringType))

  def settings(options: Map[String, String], zone: Option[String], rare: String*): JsonSettings = {
    val parsed = JsonSettings.of(options, zone)
      .getOrElse(throw new Unsupported("the options for JSON are not valid"))
    parsed.rareOption(rare: _*).foreach { name =>
      throw new Unsupported(s"the JSON option $name is not supported")
    }
    parsed
  }

  def name(field: StructField): Term = {
    if (field.metadata.contains("EXISTS_DEFAULT")) {
      throw new Unsupported("a column with a default value is not supported in JSON")
    }
    Terms.constant(field.name)
  }

  def conversion(from: DataType)(convert: Expression => Expression): Term = {
    val body = convert(BoundReference(0, from, nullable = true))
    val lambda = Lambda(Seq(from), body)
    Functions.lambdaHostReason(lambda).foreach(reason => throw new Unsupported(reason))
    lambda
  }

  /** A date and a local time are converted as timestamps in UTC, which have more fields. */
  def requireOwnFields(pattern: String, time: DataType): Unit = {
    val letters = pattern.replaceAll("'[^']*'", "").filter(_.isLetter)
    val known = if (time == DateType) "yMdE" else "yMdEHhamsS"
    if (time != TimestampType && !letters.forall(known.contains(_))) {
      throw new Unsupported(s"the pattern $pattern is not supported")
    }
  }

  def unsupported(dataType: DataType): Unsupported =
    new Unsupported(s"the type ${dataType.simpleString} is not supported in JSON")
}
