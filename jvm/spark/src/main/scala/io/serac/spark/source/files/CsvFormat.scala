package io.serac.spark.source.files

import scala.jdk.CollectionConverters._

import com.google.protobuf.ByteString
import org.apache.spark.sql.catalyst.csv.CSVOptions
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.datasources.FileFormat
import org.apache.spark.sql.execution.datasources.csv.CSVFileFormat
import org.apache.spark.sql.serac.CsvRecords

import io.serac.proto
import io.serac.spark.expressions.CsvFormats
import io.serac.spark.expressions.CsvFormats.decline

/** CSV files. */
private object CsvFormat extends LineFiles {
  override def reads(format: FileFormat): Boolean = format.getClass == classOf[CSVFileFormat]

  def options(node: FileSourceScanExec, more: (String, String)*): CSVOptions = {
    import node.conf
    new CSVOptions(
      node.relation.options ++ more,
      conf.csvColumnPruning,
      conf.sessionLocalTimeZone,
      conf.columnNameOfCorruptRecord)
  }

  override protected def parser(node: FileSourceScanExec): proto.LineFiles.Builder = {
    val read = options(node)
    val csv = proto.CsvLines.newBuilder()
      .setFormat(CsvFormats.message(read, node.relation.dataSchema, node.requiredSchema))
      .setHeader(read.headerFlag)
      .addAllUsualHeaders(usualHeaders(node, read).map(ByteString.copyFromUtf8).asJava)
      .setSpansLines(read.multiLine)
      .setOnlyLineFeeds(read.lineSeparator.isDefined)
    if (read.multiLine) {
      decline(csv.getFormat.getSyntax.getDelimiter.size > 1, "multiLine and a long delimiter")
      decline(read.quote == 0, "multiLine and no quote")
      decline(read.lineSeparator.exists(_ != "\n"), "multiLine and this lineSep")
      decline(!CsvFormats.isUtf8(read), s"multiLine and the encoding ${read.charset}")
      decline(CsvFormats.prunesColumns(read), "multiLine and columnPruning")
    }
    LineFiles.separated(read.lineSeparatorInRead.filter(_ => !read.multiLine)).setCsv(csv)
  }

  /** Headers for which Spark's check, where it can only warn, is not worth a call. */
  private def usualHeaders(node: FileSourceScanExec, read: CSVOptions): Seq[String] = {
    val names = CsvFormats.stored(read, node.relation.dataSchema).fieldNames.toSeq
    val isPlain = !names.exists(_.exists(Set(read.quote, read.escape, '\r', '\n')))
    if (!read.enforceSchema || !isPlain || read.maxCharsPerColumn != -1) Nil
    else Seq("", read.quote.toString).map(quote =>
      names.map(quote + _ + quote).mkString(read.delimiter))
  }

  /** Where records span lines, Spark's parser makes a new buffer for each that it is given. */
  override protected def complete(reading: Reading, message: proto.LineFiles.Builder): Unit = {
    import reading.node
    val buffer = if (options(node).multiLine) Seq(CSVOptions.INPUT_BUFFER_SIZE -> "8192") else Nil
    val records = new CsvRecords(
      node.relation.dataSchema,
      node.requiredSchema,
      options(node, buffer :+ (CSVOptions.HEADER -> "false"): _*),
      options(node),
      reading.filters)
    message.setHostParser(records.message(reading)): Unit
  }
}
