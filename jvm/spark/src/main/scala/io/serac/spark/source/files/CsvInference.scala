package io.serac.spark.source.files

import java.nio.charset.StandardCharsets.UTF_8

import scala.util.{Try, Using}

import com.univocity.parsers.csv.CsvParser
import org.apache.spark.sql.catalyst.csv.{CSVInferSchema, CSVOptions}
import org.apache.spark.sql.catalyst.expressions.{BoundReference, Expression, UnaryExpression}
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.execution.datasources.HadoopFileLinesReader
import org.apache.spark.sql.types._

import io.serac.proto
import io.serac.spark.expressions.{CsvFormats, Types}

/** Thins the lines from which Spark infers the types of CSV columns: see witnesses.h. */
private object CsvInference {
  def thin(reading: Reading, message: proto.LineFiles.Builder): Unit = {
    val options = CsvFormat.options(reading.node)
    if (options.inferSchemaFlag) firstLine(reading, options).foreach { first =>
      val count = new CsvParser(options.asParserSettings).parseLine(first).length
      val types = new InferredTypes(options, Some(first).filter(_ => options.headerFlag), count)
      val witnesses = proto.CsvWitnesses.newBuilder()
        .setFormat(CsvFormats.forInference(options, count))
        .setHostTypes(reading.serializer(
          FoldLine(types, BoundReference(0, StringType, false)),
          Nil))
      message.setCsvWitnesses(witnesses)
    }
  }

  /** The line that Spark has taken for the number of columns, and for their names. */
  private def firstLine(reading: Reading, options: CSVOptions): Option[String] =
    reading.splits.iterator.flatMap { split =>
      Using.resource(new HadoopFileLinesReader(
        split,
        options.lineSeparatorInRead,
        reading.hadoop)) {
        _.map(line => new String(line.getBytes, 0, line.getLength, UTF_8)).find { line =>
          line.exists(_ != ' ') && !(options.isCommentSet && line.head == options.comment)
        }
      }
    }.find(_ => true)
}

/** The types that Spark has inferred from one task's lines so far. Each task has its own copy. */
private final class InferredTypes(options: CSVOptions, header: Option[String], count: Int)
    extends Serializable {
  private val inference = new CSVInferSchema(options)
  @transient private lazy val parser = new CsvParser(options.asParserSettings)
  private var types = Option(Array.fill[DataType](count)(NullType))

  /** As `CsvWitnesses.host_types`. A decimal with a scale is one that no token surely fits. */
  def after(line: String): Option[Array[Byte]] = {
    if (!header.contains(line)) {
      types =
        types.flatMap(known => Try(inference.inferRowType(known, parser.parseLine(line))).toOption)
    }
    types.map(_.flatMap {
      case decimal: DecimalType if decimal.scale != 0 => Array[Byte](0, 0)
      case other =>
        val message = Types.toProto(other)
        Array(message.getKind.getNumber.toByte, message.getPrecision.toByte)
    })
  }
}

private final case class FoldLine(types: InferredTypes, child: Expression)
    extends UnaryExpression
    with CodegenFallback {
  override def dataType: DataType = BinaryType
  override def nullable: Boolean = true
  override protected def nullSafeEval(line: Any): Any = types.after(line.toString).orNull
  override protected def withNewChildInternal(other: Expression): Expression = copy(child = other)
}
