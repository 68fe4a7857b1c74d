package io.serac.spark.cache

import java.nio.{ByteBuffer, ByteOrder}

import scala.annotation.tailrec

import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, AttributeSeq, GenericInternalRow}
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter
import org.apache.spark.sql.columnar.CachedBatch
import org.apache.spark.sql.execution.columnar.DefaultCachedBatch
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types._

import io.serac.proto
import io.serac.spark.expressions.Types
import io.serac.spark.stage.{Pipeline, StageBuilder}

/** A cached table as batches whose buffers are the engine's blocks, one for each column. */
private[spark] object Pieces {

  /** What Spark's statistics count for a null, and for the length of a string or nested value. */
  private val OverheadBytes = 4L

  /** Says, to all that derives from it, whose buffers the batches have. */
  private final class StoredRDD(batches: RDD[CachedBatch], val isNative: Boolean)
      extends RDD[CachedBatch](batches) {
    override protected def getPartitions: Array[Partition] = firstParent[CachedBatch].partitions

    override def compute(partition: Partition, task: TaskContext): Iterator[CachedBatch] =
      firstParent[CachedBatch].iterator(partition, task)
  }

  def ofSpark(batches: RDD[CachedBatch]): RDD[CachedBatch] = new StoredRDD(batches, false)

  @tailrec def areNative(batches: RDD[_]): Boolean = batches match {
    case stored: StoredRDD => stored.isNative
    case _ => batches.dependencies.nonEmpty && areNative(batches.dependencies.head.rdd)
  }

  def encode(
      stage: StageBuilder,
      rows: Pipeline,
      schema: Seq[Attribute],
      conf: SQLConf): RDD[CachedBatch] = {
    val types = schema.map(_.dataType).toVector
    val message =
      proto.CacheEncode.newBuilder().setRows(conf.columnBatchSize).setCompress(conf.useCompression)
    val pieces = stage.batches(
      rows.andThen(proto.Node.newBuilder().setCacheEncode(message)),
      IntegerType +: types.flatMap(parts))
    new StoredRDD(pieces.map(batch => piece(batch.getRow(0), types)), true)
  }

  /** The input of a CacheScan of some columns. */
  def chunks(pieces: Iterator[CachedBatch], columns: Array[Int]): Iterator[Array[Byte]] =
    pieces.flatMap { piece =>
      val count = ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(piece.numRows)
      Iterator.single(count.array) ++ columns.iterator.map(blocks(piece))
    }

  /** Reads without the engine. Each row lasts until the next. */
  def rows(
      pieces: RDD[CachedBatch],
      stored: Seq[Attribute],
      selected: Seq[Attribute]): RDD[InternalRow] = {
    val columns = positions(stored, selected).zip(selected.map(_.dataType))
    pieces.mapPartitions { partition =>
      val writer = new UnsafeRowWriter(columns.length)
      partition.flatMap { piece =>
        val decoded = columns.map { case (column, t) => new BlockColumn(blocks(piece)(column), t) }
        Iterator.range(0, piece.numRows).map[InternalRow] { row =>
          writer.reset()
          writer.zeroOutNullBytes()
          var field = 0
          while (field < decoded.length) {
            decoded(field).write(row, writer, field)
            field += 1
          }
          writer.getRow
        }
      }
    }
  }

  def positions(stored: Seq[Attribute], selected: Seq[Attribute]): Array[Int] = {
    val all = AttributeSeq(stored)
    selected.map(column => all.indexOf(column.exprId)).toArray
  }

  private def blocks(piece: CachedBatch): Array[Array[Byte]] =
    piece.asInstanceOf[DefaultCachedBatch].buffers

  /** As in cache_encode.h. */
  private def parts(t: DataType): Seq[DataType] = Seq(BinaryType, t, t, IntegerType, LongType)

  private def piece(row: InternalRow, types: Vector[DataType]): CachedBatch = {
    val count = row.getInt(0)
    val (buffers, statistics) = types.zipWithIndex.map { case (t, column) =>
      val first = 1 + column * parts(t).size
      def bound(part: Int) = InternalRow.copyValue(InternalRow.getAccessor(t)(row, first + part))
      val nulls = row.getInt(first + 3)
      val isLong = t == StringType || t == BinaryType || Types.isPacked(t)
      val valueBytes = if (isLong) OverheadBytes else t.defaultSize.toLong
      val bytes = OverheadBytes * nulls + valueBytes * (count - nulls) + row.getLong(first + 4)
      (row.getBinary(first), Seq[Any](bound(1), bound(2), nulls, count, bytes))
    }.unzip
    DefaultCachedBatch(count, buffers.toArray, new GenericInternalRow(statistics.flatten.toArray))
  }
}
