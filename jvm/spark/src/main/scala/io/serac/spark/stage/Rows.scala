package io.serac.spark.stage

import java.util.Arrays

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{UnsafeProjection, UnsafeRow}
import org.apache.spark.sql.types.DataType
import org.apache.spark.sql.vectorized.ColumnarBatch
import org.apache.spark.unsafe.Platform

/** The two crossings between Spark's rows and the engine. */
object Rows {
  private val ChunkBytes = 256 << 10

  /** Each row lasts until the next. */
  def ofBatches(batches: Iterator[ColumnarBatch], types: Array[DataType]): Iterator[InternalRow] = {
    lazy val toUnsafe = UnsafeProjection.create(types) // which takes longer than an empty task
    batches.flatMap(_.rowIterator().asScala.map(toUnsafe))
  }

  /** The rows in a chunk from the engine. They point into it. */
  def ofChunk(chunk: Array[Byte], width: Int): Iterator[InternalRow] = new Iterator[InternalRow] {
    private var at = Platform.BYTE_ARRAY_OFFSET.toLong

    override def hasNext: Boolean = at < Platform.BYTE_ARRAY_OFFSET.toLong + chunk.length

    override def next(): InternalRow = {
      val size = Platform.getLong(chunk, at)
      val row = new UnsafeRow(width)
      row.pointTo(chunk, at + 8, size.toInt)
      at += 8 + size
      row
    }
  }

  /** Packs rows into the chunks of a row source. */
  def toChunks(rows: Iterator[InternalRow], types: Array[DataType]): Iterator[Array[Byte]] = {
    lazy val toUnsafe = UnsafeProjection.create(types)
    var chunk = Array.emptyByteArray
    Iterator.continually(rows).takeWhile(_.hasNext).map { _ =>
      var size = 0
      while (size < ChunkBytes && rows.hasNext) {
        val row = rows.next() match {
          case unsafe: UnsafeRow => unsafe
          case other => toUnsafe(other)
        }
        val end = Math.addExact(size + 8, row.getSizeInBytes)
        if (end > chunk.length) chunk =
          Arrays.copyOf(chunk, math.max(end, math.min(4 * end.toLong, ChunkBytes.toLong).toInt))
        Platform.putLong(chunk, Platform.BYTE_ARRAY_OFFSET.toLong + size, row.getSizeInBytes.toLong)
        row.writeToMemory(chunk, Platform.BYTE_ARRAY_OFFSET.toLong + size + 8)
        size = end
      }
      Arrays.copyOf(chunk, size)
    }
  }
}
