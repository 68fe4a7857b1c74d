package io.serac.spark.source.files

import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.datasources.FileFormat
import org.apache.spark.sql.execution.datasources.text.{TextFileFormat, TextOptions}
import org.apache.spark.sql.types.StringType

import io.serac.proto
import io.serac.spark.expressions.Unsupported

/** Text files, with a row for each line. */
private object TextFormat extends LineFiles {
  override def reads(format: FileFormat): Boolean = format.getClass == classOf[TextFileFormat]

  override def keepsTasks(node: FileSourceScanExec): Boolean = Inference.isUnderWay(node)

  override protected def parser(node: FileSourceScanExec): proto.LineFiles.Builder = {
    val options = new TextOptions(node.relation.options)
    if (options.wholeText) throw new Unsupported("text with wholetext is not supported")
    if (node.requiredSchema.size > 1 || node.requiredSchema.exists(_.dataType != StringType)) {
      throw new Unsupported("text must be read as one column of strings")
    }
    LineFiles.separated(options.lineSeparatorInRead).setText(proto.TextLines.getDefaultInstance)
  }

  override protected def complete(reading: Reading, message: proto.LineFiles.Builder): Unit =
    Inference.thin(reading, message)
}
