package io.serac.spark.source.files

import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.datasources.FileFormat
import org.apache.spark.sql.execution.datasources.json.JsonFileFormat
import org.apache.spark.sql.sources.IsNotNull

import io.serac.proto
import io.serac.spark.expressions.{JsonLines, Unsupported}

/** JSON files, with a document on each line. */
private object JsonFormat extends LineFiles {
  override def reads(format: FileFormat): Boolean = format.getClass == classOf[JsonFileFormat]

  private def linesOf(node: FileSourceScanExec) = new JsonLines(node.relation.options, node.conf)

  override protected def parser(node: FileSourceScanExec): proto.LineFiles.Builder = {
    val lines = linesOf(node)
    if (lines.settings.spansLines) throw new Unsupported("JSON with multiLine is not supported")
    lines.record(node.requiredSchema, doubtsSyntax = false)
    LineFiles.separated(lines.settings.lineSeparator)
  }

  /**
   * A filter may drop a line before Spark finds it malformed, and makes a row of nulls. That shows
   * unless the filters would drop such a row too.
   */
  override protected def complete(reading: Reading, message: proto.LineFiles.Builder): Unit = {
    import reading.{filters, node}
    val lines = linesOf(node)
    val stored = node.requiredSchema.fieldNames.toSet - lines.settings.corruptColumn
    val dropsNullRows = filters.collect { case IsNotNull(column) => column }.exists(stored)
    val record = lines.record(node.requiredSchema, filters.nonEmpty && !dropsNullRows)
    message.setJson(reading.serializer(record, Nil))
    message.setHostParser(lines.settings.parser(
      node.requiredSchema,
      filters).message(reading)): Unit
  }

  /** Thins the lines from which Spark infers a schema: see json/witnesses.h. */
  def thin(reading: Reading, message: proto.LineFiles.Builder): Unit = {
    val lines = linesOf(reading.node)
    if (!lines.settings.infersFromValues) message.setJsonWitnesses(lines.dialect): Unit
  }
}
