package io.serac.spark.verify

import java.util.{Map => JavaMap}

import org.apache.iceberg.io.{FileIO, InputFile, OutputFile}

/**
 * The FileIO of a scratch copy. It reads the real table's files with that table's credentials,
 * writes only under `root`, and deletes nothing: other layers may need the file.
 */
final class ScratchIO(root: String, own: FileIO, real: FileIO) extends FileIO {
  private def isOwn(location: String) = location.startsWith(s"$root/")

  private def reader(location: String) = if (isOwn(location)) own else real

  override def newInputFile(location: String): InputFile = reader(location).newInputFile(location)

  override def newInputFile(location: String, length: Long): InputFile =
    reader(location).newInputFile(location, length)

  override def newOutputFile(location: String): OutputFile =
    if (isOwn(location)) own.newOutputFile(location)
    else throw new SecurityException(s"refused, because $location is outside the scratch folder")

  override def deleteFile(location: String): Unit = ()

  override def properties(): JavaMap[String, String] = JavaMap.of()
}
