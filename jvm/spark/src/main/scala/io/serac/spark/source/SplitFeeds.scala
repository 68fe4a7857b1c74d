package io.serac.spark.source

import scala.jdk.CollectionConverters._
import scala.jdk.OptionConverters._

import org.apache.iceberg.{ScanTask, Table}
import org.apache.iceberg.io.FileIO
import org.apache.iceberg.types.Types.NestedField

import io.serac.iceberg.ScanMessages
import io.serac.spark.stage.Feed

/** Describes the splits of one scan, which reads `fields`, to the tasks that will read them. */
private final class SplitFeeds(
    val table: Table,
    fields: Seq[NestedField],
    directIo: Option[FileIO],
    input: Int) {

  def of(split: ScanTask): Feed.File = {
    val file = split.asFileScanTask()
    val task = ScanMessages.fileTask(file, fields.asJava, directIo.toJava)
    val part = Feed.Remote(task.getLocation, file.file.fileSizeInBytes, file.start, file.length)
    Feed.File(input, task.toByteArray, if (task.hasLocalPath) Nil else Seq(part))
  }
}
