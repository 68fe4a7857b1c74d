package io.serac.spark.expressions

import java.util.Locale

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types.StringType

/**
 * Iceberg's partition transforms, as in `system.bucket(16, id)`. Spark invokes their classes, and
 * Iceberg turns some of those calls in filters into applications.
 */
private object TransformFunctions extends Family {
  private val Package = "org.apache.iceberg.spark.functions"

  private def sized(name: String, types: String*) =
    types.map(of => s"$Package.${name}Function$$$name$of" -> name.toLowerCase(Locale.ROOT))

  private def periods(name: String, types: String*) = types.map { of =>
    s"$Package.${name}Function$$${of}To${name}Function" -> name.toLowerCase(Locale.ROOT)
  }

  /** By name, since Iceberg may have a class loader of its own. */
  private val transformsByClass: Seq[(String, String)] =
    sized("Bucket", "Int", "Long", "Decimal", "String", "Binary") ++
      sized("Truncate", "TinyInt", "SmallInt", "Int", "BigInt", "Decimal", "String", "Binary") ++
      Seq("Years", "Months", "Days").flatMap(periods(_, "Date", "Timestamp", "TimestampNtz")) ++
      periods("Hours", "Timestamp", "TimestampNtz")

  override val rows: Seq[FunctionRow] = transformsByClass.map { case (owner, transform) =>
    invoked(owner, "invoke", s"system.$transform")(translate(transform))
  } :+ row[ApplyFunctionExpression]() { e =>
    transformsByClass.find(_._1 == e.function.getClass.getName) match {
      case Some((_, transform)) => translate(transform)(e)
      case None => throw new Unsupported(s"the function ${e.name} is not supported")
    }
  }

  private def translate(transform: String)(e: Expression): Term = e.children match {
    case Seq(_) => call(s"iceberg_$transform")(e)
    case Seq(size @ IntegerLiteral(count), value) if count > 0 =>
      val repairs =
        transform == "bucket" && value.dataType == StringType && OlderAnswers.forInvalidBuckets(e)
      val input =
        if (repairs) Native("repair_utf8_as_java", StringType, Seq(Operand(value)))
        else Operand(value)
      Native(s"iceberg_$transform", e.dataType, Seq(input, Operand(size)))
    case _ => throw new Unsupported(s"$transform needs a positive literal first")
  }
}
