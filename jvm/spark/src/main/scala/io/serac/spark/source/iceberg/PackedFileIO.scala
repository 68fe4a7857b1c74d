package io.serac.spark.source.iceberg

import java.nio.ByteBuffer

import org.apache.iceberg.io.FileIO
import org.apache.iceberg.util.SerializationUtil
import org.apache.spark.SparkConf
import org.apache.spark.serializer.JavaSerializer
import org.apache.spark.sql.serac.SmallObject

import io.serac.files.{ByteSource, FileStore}
import io.serac.iceberg.IcebergStore

/**
 * Packed by Iceberg, which knows how to carry a Hadoop configuration; Kryo does not. Tasks in the
 * driver's process use the original, and so its connections. Spark closes a copy with the
 * broadcast.
 */
private[spark] final class PackedFileIO(@transient private val original: FileIO)
    extends FileStore
    with Serializable
    with SmallObject
    with AutoCloseable {
  private val bytes = SerializationUtil.serializeToBytes(original)
  @transient private var copy: FileIO = _

  override def file(location: String, size: Long): ByteSource =
    new IcebergStore(io).file(location, size)

  def io: FileIO = synchronized {
    if (original == null && copy == null) copy = unpack()
    if (original == null) copy else original
  }

  /** The FileIO's class may come from a jar that Iceberg's own class loader does not see. */
  private def unpack(): FileIO = new JavaSerializer(new SparkConf(false)).newInstance()
    .deserialize[FileIO](ByteBuffer.wrap(bytes), Thread.currentThread.getContextClassLoader)

  override def close(): Unit = synchronized {
    Option(copy).foreach(_.close())
    copy = null
  }
}
