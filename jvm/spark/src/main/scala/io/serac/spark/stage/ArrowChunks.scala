package io.serac.spark.stage

import java.nio.{ByteBuffer, ByteOrder}

import scala.collection.mutable

import org.apache.arrow.memory.ArrowBuf
import org.apache.arrow.vector._
import org.apache.arrow.vector.complex.{ListVector, MapVector, StructVector}
import org.apache.spark.sql.catalyst.expressions.{BoundReference, UnsafeProjection}
import org.apache.spark.sql.types._
import org.apache.spark.sql.vectorized.{ArrowColumnVector, ColumnarBatch}

/**
 * Makes the chunks of arrow_source.h from batches. Arrow's buffers are copied as they are if they
 * have the declared types' usual layouts. Any other batch is read a row at a time, as Spark reads
 * it, and so gives Spark's values or Spark's error.
 */
final class ArrowChunks(schema: StructType) {
  import ArrowChunks._

  private lazy val toUnsafe = UnsafeProjection.create(schema.indices.map { index =>
    BoundReference(index, schema(index).dataType, schema(index).nullable)
  })

  /** Returns the means to get the chunks for some rows of a batch: the first, and how many. */
  def of(batch: ColumnarBatch): (Int, Int) => Iterator[Array[Byte]] = {
    val vectors = (0 until batch.numCols).map(batch.column).collect {
      case column: ArrowColumnVector => column.getValueVector
    }
    if (vectors.corresponds(schema)(isUsual)) copied(vectors, _, _) else asRows(batch, _, _)
  }

  private def asRows(batch: ColumnarBatch, start: Int, count: Int): Iterator[Array[Byte]] = {
    val rows = Iterator.range(start, start + count).map(row => toUnsafe(batch.getRow(row)))
    Rows.toChunks(rows, schema.fields.map(_.dataType)).map(chunk(RowsKind, _))
  }
}

object ArrowChunks {
  private val ArrowKind = 0L
  private val RowsKind = 1L
  private val KeptKind = 2L

  /** A chunk with more rows or bytes is split, unless it has one row. */
  private val MostRows = 1 << 16
  private val MostBytes = 8L << 20

  /** The chunk for a block of kept columns. Its size is a multiple of eight. */
  def ofKept(block: Array[Byte]): Array[Byte] = chunk(KeptKind, block)

  /** The number of rows in such a chunk. */
  def keptRows(chunk: Array[Byte]): Int =
    ByteBuffer.wrap(chunk).order(ByteOrder.LITTLE_ENDIAN).getInt(12)

  private def chunk(kind: Long, content: Array[Byte]): Array[Byte] =
    allocate(8 + padded(content.length.toLong)).putLong(kind).put(content).array

  private def allocate(size: Long) =
    ByteBuffer.allocate(Math.toIntExact(size)).order(ByteOrder.LITTLE_ENDIAN)

  private def padded(size: Long): Long = (size + 7) & ~7L

  private def isUsual(vector: ValueVector, field: StructField): Boolean =
    isUsual(vector, field.dataType, field.nullable)

  private def isUsual(vector: ValueVector, expected: DataType, nullable: Boolean): Boolean =
    (nullable || vector.getNullCount == 0) &&
      ((vector, expected) match {
        case (_: NullVector, NullType) | (_: BitVector, BooleanType) => true
        case (_: TinyIntVector, ByteType) | (_: SmallIntVector, ShortType) => true
        case (_: IntVector, IntegerType) | (_: BigIntVector, LongType) => true
        case (_: Float4Vector, FloatType) | (_: Float8Vector, DoubleType) => true
        case (_: DateDayVector, DateType) | (_: DurationVector, _: DayTimeIntervalType) => true
        case (_: TimeStampMicroTZVector, TimestampType) => true
        case (_: TimeStampMicroVector, TimestampNTZType) => true
        case (_: VarCharVector | _: LargeVarCharVector, StringType) => true
        case (_: VarBinaryVector | _: LargeVarBinaryVector, BinaryType) => true
        case (decimals: DecimalVector, declared: DecimalType) =>
          decimals.getScale == declared.scale && decimals.getPrecision <= declared.precision
        case (maps: MapVector, MapType(key, value, hasNulls)) =>
          val entry = new StructType().add("key", key, false).add("value", value, hasNulls)
          isUsual(maps.getDataVector, entry, nullable = false)
        case (_: MapVector, _) => false
        case (lists: ListVector, ArrayType(element, hasNulls)) =>
          isUsual(lists.getDataVector, element, hasNulls)
        case (structs: StructVector, StructType(fields)) =>
          fieldsOf(structs).corresponds(fields.toSeq)(isUsual)
        case _ => false
      })

  private def fieldsOf(structs: StructVector)
      : Seq[ValueVector] = (0 until structs.size).map(structs.getChildByOrdinal)

  private def copied(vectors: Seq[ValueVector], start: Int, count: Int): Iterator[Array[Byte]] = {
    val writer = new Writer(count)
    vectors.foreach(writer.add(_, start.toLong, count.toLong))
    if (count <= 1 || (count <= MostRows && writer.size <= MostBytes)) Iterator.single(writer.chunk)
    else {
      val half = count / 2
      Iterator(start -> half, start + half -> (count - half)).flatMap { case (first, rows) =>
        copied(vectors, first, rows)
      }
    }
  }

  /** Lists the parts of one chunk, laid out as arrow_import.h says, and then copies them. */
  private final class Writer(rows: Int) {
    private val parts = mutable.Buffer.empty[ByteBuffer => Unit]
    var size: Long = 0
    number(ArrowKind)
    number(rows.toLong)

    def chunk: Array[Byte] = {
      val bytes = allocate(size)
      parts.foreach(_(bytes))
      bytes.array
    }

    def add(vector: ValueVector, start: Long, count: Long): Unit = {
      if (!vector.isInstanceOf[NullVector]) bitmap(vector.getValidityBuffer, start, count)
      vector match {
        case _: NullVector =>
        case _: BitVector => bitmap(vector.getDataBuffer, start, count)
        case fixed: BaseFixedWidthVector =>
          buffer(vector.getDataBuffer, start * fixed.getTypeWidth, count * fixed.getTypeWidth)
        case structs: StructVector => fieldsOf(structs).foreach(add(_, start, count))
        case lists: ListVector =>
          val (first, length) = offsets(vector, 4, start, count)
          val parts = lists.getDataVector match {
            case entries: StructVector if lists.isInstanceOf[MapVector] => fieldsOf(entries)
            case elements => Seq(elements)
          }
          parts.foreach(add(_, first, length))
        case _ =>
          val width = if (vector.isInstanceOf[BaseLargeVariableWidthVector]) 8 else 4
          val (first, length) = offsets(vector, width, start, count)
          buffer(vector.getDataBuffer, first, length)
      }
    }

    /** Returns the first of the bytes or elements that the rows have, and how many there are. */
    private def offsets(vector: ValueVector, width: Int, start: Long, count: Long): (Long, Long) = {
      val stored = vector.getOffsetBuffer
      def at(row: Long) = if (width == 4) stored.getInt(4 * row).toLong else stored.getLong(8 * row)
      buffer(stored, start * width, if (count == 0) 0 else (count + 1) * width)
      if (count == 0) (0, 0) else (at(start), at(start + count) - at(start))
    }

    private def bitmap(bits: ArrowBuf, start: Long, count: Long): Unit = {
      number(start % 8)
      buffer(bits, start / 8, if (count == 0) 0 else (start % 8 + count + 7) / 8)
    }

    private def buffer(source: ArrowBuf, from: Long, length: Long): Unit = {
      require(
        length == 0 || (from >= 0 && length > 0 && length <= source.capacity - from),
        "an Arrow batch is malformed: its offsets lie outside its buffers")
      number(length)
      if (length > 0) {
        parts += { bytes =>
          source.getBytes(from, bytes.array, bytes.position(), length.toInt)
          bytes.position(bytes.position() + padded(length).toInt): Unit
        }
        size += padded(length)
      }
    }

    private def number(value: Long): Unit = {
      parts += (_.putLong(value): Unit)
      size += 8
    }
  }
}
