package org.apache.spark.sql.serac

import java.io.{EOFException, IOException, InputStream, OutputStream}
import java.nio.{ByteBuffer, ByteOrder}
import java.util.Arrays

import scala.reflect.ClassTag

import org.apache.spark.serializer._

/**
 * Lays the engine's blocks end to end; each starts with its own size. A record's key, the
 * partition, is not stored.
 */
private object BlockSerializer extends Serializer with Serializable {
  private val SizeBytes = 4

  /** A damaged size must not exhaust the heap, so beyond this a block grows as it arrives. */
  private val TrustedBytes = 4 << 20

  override def supportsRelocationOfSerializedObjects: Boolean = true

  override def newInstance(): SerializerInstance = new SerializerInstance {
    override def serializeStream(out: OutputStream): SerializationStream = new Writer(out)
    override def deserializeStream(in: InputStream): DeserializationStream = new Reader(in)
    override def serialize[T: ClassTag](value: T): ByteBuffer = streamsOnly
    override def deserialize[T: ClassTag](bytes: ByteBuffer): T = streamsOnly
    override def deserialize[T: ClassTag](bytes: ByteBuffer, loader: ClassLoader): T = streamsOnly
  }

  private def streamsOnly: Nothing = throw new UnsupportedOperationException("streams only")

  private final class Writer(out: OutputStream) extends SerializationStream {
    override def writeKey[T: ClassTag](key: T): SerializationStream = this

    override def writeObject[T: ClassTag](block: T): SerializationStream = {
      out.write(block.asInstanceOf[Array[Byte]])
      this
    }

    override def flush(): Unit = out.flush()
    override def close(): Unit = out.close()
  }

  /** Spark takes an EOFException for the end, so one from the middle of a block must not escape. */
  private final class Reader(in: InputStream) extends DeserializationStream {
    override def readKey[T: ClassTag](): T = 0.asInstanceOf[T]

    override def readObject[T: ClassTag](): T = {
      val head = in.readNBytes(SizeBytes)
      if (head.isEmpty) throw new EOFException
      if (head.length < SizeBytes) damaged("is cut short")
      val size = ByteBuffer.wrap(head).order(ByteOrder.LITTLE_ENDIAN).getInt
      if (size < SizeBytes) damaged(s"claims $size bytes")
      var block = head
      while (block.length < size) {
        val filled = block.length
        block = Arrays.copyOf(block, math.min(size.toLong, 2L * filled + TrustedBytes).toInt)
        val wanted = block.length - filled
        if (in.readNBytes(block, filled, wanted) < wanted) damaged("is cut short")
      }
      block.asInstanceOf[T]
    }

    override def close(): Unit = in.close()

    private def damaged(how: String): Nothing =
      throw new IOException(s"a shuffle block is damaged: it $how")
  }
}
