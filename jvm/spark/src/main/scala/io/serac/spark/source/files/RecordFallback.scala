package io.serac.spark.source.files

import scala.util.control.NonFatal

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{BoundReference, Expression}
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.catalyst.util.GenericArrayData
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.types._

import io.serac.proto

/**
 * Spark's own parser, for the records that the engine is unsure of. Each task has its own copy. If
 * it throws, Spark's reader takes over the split, and raises the error in its own words.
 */
abstract class RecordFallback extends Serializable {

  /** A record's rows, of the required schema, with a null for each that only a filter dropped. */
  def parse(record: Array[Byte]): Iterator[InternalRow]

  /** The same for a split's first record, which Spark gives to a new parser. */
  def parseFirst(record: Array[Byte]): Iterator[InternalRow] = parse(record)

  /** The same for what starts with the header of the file at `location`. */
  def parseHeader(record: Array[Byte], location: String): Iterator[InternalRow] = parse(record)

  /** As `LineFiles.host_parser`. */
  private[serac] def message(reading: Reading): proto.Expression = {
    val input = Seq(BinaryType, IntegerType, StringType).zipWithIndex.map { case (dataType, i) =>
      BoundReference(i, dataType, nullable = false)
    }
    val count = reading.metrics(FileScan.SparkRecords)
    reading.serializer(ParseRecord(this, count, ArrayType(reading.node.requiredSchema), input), Nil)
  }
}

private final case class ParseRecord(
    fallback: RecordFallback,
    count: SQLMetric,
    dataType: DataType,
    children: Seq[Expression])
    extends Expression
    with CodegenFallback {
  override def nullable: Boolean = true

  override def eval(input: InternalRow): Any =
    try {
      count.add(1)
      val record = input.getBinary(0)
      val rows = input.getInt(1) match {
        case 0 => fallback.parse(record)
        case 1 => fallback.parseFirst(record)
        case _ => fallback.parseHeader(record, input.getString(2))
      }
      new GenericArrayData(rows.map[Any](row => if (row == null) null else row.copy()).toArray)
    } catch {
      case NonFatal(_) => null
    }

  override protected def withNewChildrenInternal(others: IndexedSeq[Expression]): Expression =
    copy(children = others)
}
