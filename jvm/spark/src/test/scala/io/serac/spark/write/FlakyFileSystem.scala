package io.serac.spark.write

import java.io.{FilterOutputStream, IOException}

import org.apache.hadoop.fs.{FSDataOutputStream, LocalFileSystem, Path}
import org.apache.hadoop.fs.permission.FsPermission
import org.apache.hadoop.util.Progressable
import org.apache.spark.TaskContext

/** Local files, of which the second that a task's first attempt writes breaks off. */
class FlakyFileSystem extends LocalFileSystem {
  override def create(
      file: Path,
      permission: FsPermission,
      overwrite: Boolean,
      bufferBytes: Int,
      replicas: Short,
      blockBytes: Long,
      progress: Progressable): FSDataOutputStream = {
    val real =
      super.create(file, permission, overwrite, bufferBytes, replicas, blockBytes, progress)
    val breaking = new FilterOutputStream(real) {
      override def write(byte: Int): Unit =
        if (real.getPos < 20) super.write(byte) else throw new IOException("the disk is full")
    }
    val breaks = file.getName.contains("c001") && TaskContext.get().attemptNumber() == 0
    if (breaks) new FSDataOutputStream(breaking, null) else real
  }
}

object FlakyFileSystem {
  val Options: Map[String, String] = Map(
    "fs.file.impl" -> classOf[FlakyFileSystem].getName,
    "fs.file.impl.disable.cache" -> "true")
}
