package io.serac.spark.stage

import java.nio.ByteBuffer
import java.nio.channels.WritableByteChannel

import scala.collection.mutable
import scala.jdk.CollectionConverters._
import scala.util.Using

import org.apache.arrow.memory.{ArrowBuf, ReferenceManager}
import org.apache.arrow.vector.ipc.WriteChannel
import org.apache.arrow.vector.ipc.message.{
  ArrowFieldNode, ArrowRecordBatch, IpcOption, MessageSerializer
}
import org.apache.spark.sql.serac.Internals
import org.apache.spark.sql.types._

/** Frames the engine's buffers as Arrow IPC messages, in the layouts of Spark's Arrow schemas. */
private final class ArrowMessages private (largeStrings: Boolean) extends AutoCloseable {
  private val nodes = mutable.Buffer.empty[ArrowFieldNode]
  private val buffers = mutable.Buffer.empty[ArrowBuf]

  private def add(column: ArrowColumn): Unit = {
    val rows = column.rowCount.toLong
    def bits = (rows + 7) / 8
    nodes +=
      new ArrowFieldNode(rows, if (column.dataType == NullType) rows else column.numNulls.toLong)
    if (column.dataType != NullType) borrow(column.validity, if (column.validity == 0) 0 else bits)
    column.dataType match {
      case BooleanType => borrow(column.values, bits)
      case StringType | BinaryType =>
        if (largeStrings) borrow(column.values, 8 * (rows + 1)) else narrowOffsets(column)
        borrow(column.bytes, column.getLong(column.rowCount))
      case _: ArrayType | _: MapType => borrow(column.values, 4 * (rows + 1))
      case _: DecimalType => borrow(column.values, 16 * rows)
      case _: StructType | NullType =>
      case fixed => if (column.children.isEmpty) borrow(column.values, fixed.defaultSize * rows)
    }
    column.children.foreach(add)
  }

  private def borrow(address: Long, size: Long): Unit =
    buffers += new ArrowBuf(ReferenceManager.NO_OP, null, size, address).writerIndex(size)

  private def narrowOffsets(column: ArrowColumn): Unit = {
    val offsets = Internals.arrowAllocator.buffer(4L * (column.rowCount + 1))
    buffers += offsets
    (0 to column.rowCount).foreach(row => offsets.writeInt(Math.toIntExact(column.getLong(row))))
  }

  private def message(rows: Int): Array[Byte] =
    Using.resource(new ArrowRecordBatch(rows, nodes.asJava, buffers.asJava)) { batch =>
      val header = MessageSerializer.serializeMetadata(batch, IpcOption.DEFAULT).remaining
      val size = 8 + (header + 7) / 8 * 8 + batch.computeBodyLength
      val bytes = ByteBuffer.allocate(Math.toIntExact(size))
      MessageSerializer.serialize(new WriteChannel(new ArrowMessages.Filling(bytes)), batch)
      require(!bytes.hasRemaining, "an Arrow message is shorter than its header says")
      bytes.array
    }

  override def close(): Unit = buffers.foreach(_.close())
}

private object ArrowMessages {

  /** Copies each byte once, where a stream's channel would do so three times. */
  private final class Filling(target: ByteBuffer) extends WritableByteChannel {
    override def write(source: ByteBuffer): Int = {
      val size = source.remaining
      target.put(source)
      size
    }

    override def isOpen: Boolean = true
    override def close(): Unit = ()
  }

  /** Strings have 64-bit offsets if they are `large`. */
  def of(columns: Seq[ArrowColumn], rows: Int, largeStrings: Boolean): Array[Byte] =
    Using.resource(new ArrowMessages(largeStrings)) { builder =>
      columns.foreach(builder.add)
      builder.message(rows)
    }
}
