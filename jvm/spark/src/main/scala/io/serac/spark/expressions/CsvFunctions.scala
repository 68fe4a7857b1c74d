package io.serac.spark.expressions

import scala.util.Try

import org.apache.spark.sql.catalyst.csv.CSVOptions
import org.apache.spark.sql.catalyst.expressions.CsvToStructs
import org.apache.spark.sql.catalyst.util.{FailFastMode, PermissiveMode}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.{StringType, StructType}

import io.serac.proto.EvalMode
import io.serac.spark.expressions.CsvFormats.decline

/** `from_csv`. Spark gets the texts that the engine is unsure of, and raises the errors. */
private object CsvFunctions extends Family {

  override val rows: Seq[FunctionRow] = Seq(row[CsvToStructs]("from_csv")(fromCsv))

  private def fromCsv(e: CsvToStructs): Term = {
    val corrupt = SQLConf.get.columnNameOfCorruptRecord
    val options = Try(new CSVOptions(e.options, true, e.timeZoneId.get, corrupt))
      .getOrElse(throw new Unsupported("an option of from_csv is invalid"))
    val wanted = e.dataType.asInstanceOf[StructType]
    decline(
      !Seq(PermissiveMode, FailFastMode).contains(options.parseMode),
      s"the mode ${options.parseMode.name}")
    decline(
      options.multiLine || options.lineSeparator.isDefined,
      "an option about lines in from_csv")
    decline(!CsvFormats.isUtf8(options), "an encoding in from_csv")
    decline(
      e.schema.exists { field =>
        field.name == options.columnNameOfCorruptRecord &&
        (field.dataType != StringType || e.requiredSchema.isDefined)
      },
      "this column for corrupt records"
    )
    val format = Terms.constant(CsvFormats.message(options, e.schema, wanted).toByteArray)
    Deferred(Native("from_csv", wanted, Seq(Operand(e.child), format), EvalMode.ANSI))
  }
}
