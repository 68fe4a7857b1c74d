package io.serac.spark.source

import org.apache.iceberg.io.FileIO
import org.apache.iceberg.util.SerializationUtil
import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast

import io.serac.iceberg.FileReader

/** A scan's FileIO, sent to each executor once, and never as part of a plan. */
final class RemoteFiles private (io: Broadcast[RemoteFiles.Packed]) extends Serializable {
  def newReader(): FileReader = new FileReader(io.value.io)
}

object RemoteFiles {

  /** Packed by Iceberg, which knows how to carry a Hadoop configuration; Kryo does not. */
  private final class Packed(bytes: Array[Byte]) extends Serializable {
    @transient lazy val io: FileIO = SerializationUtil.deserializeFromBytes[FileIO](bytes)
  }

  def apply(spark: SparkContext, io: FileIO): RemoteFiles =
    new RemoteFiles(spark.broadcast(new Packed(SerializationUtil.serializeToBytes(io))))
}
