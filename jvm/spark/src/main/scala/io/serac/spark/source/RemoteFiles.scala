package io.serac.spark.source

import java.nio.ByteBuffer

import scala.jdk.CollectionConverters._

import org.apache.iceberg.io.FileIO
import org.apache.iceberg.util.SerializationUtil
import org.apache.spark.{SparkConf, SparkContext}
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.serializer.JavaSerializer
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.serac.SmallObject

import io.serac.files.{Fetcher, FilePart, FileReader}
import io.serac.iceberg.IcebergStore
import io.serac.spark.Settings

/** A scan's FileIO, sent to each executor once, and never as part of a plan. */
final class RemoteFiles private (io: Broadcast[RemoteFiles.Packed], val prefetchBytes: Long)
    extends Serializable {
  def newReader(parts: Seq[FilePart], fetcher: Fetcher): FileReader =
    new FileReader(new IcebergStore(io.value.io), parts.asJava, fetcher)
}

object RemoteFiles {

  /**
   * Packed by Iceberg, which knows how to carry a Hadoop configuration; Kryo does not. Tasks in the
   * driver's process use the original, and so its connections. Spark closes a copy with the
   * broadcast.
   */
  private[spark] final class Packed(@transient private val original: FileIO)
      extends Serializable
      with SmallObject
      with AutoCloseable {
    private val bytes = SerializationUtil.serializeToBytes(original)
    @transient private var copy: FileIO = _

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

  def apply(spark: SparkContext, io: FileIO): RemoteFiles =
    new RemoteFiles(spark.broadcast(new Packed(io)), Settings.PrefetchBytes(SQLConf.get))
}
