package org.apache.spark.sql.serac

import scala.util.Try

import com.fasterxml.jackson.core.JsonFactory
import org.apache.hadoop.io.Text
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.json.{CreateJacksonParser, JacksonParser, JSONOptions}
import org.apache.spark.sql.catalyst.util.FailureSafeParser
import org.apache.spark.sql.sources.Filter
import org.apache.spark.sql.types.StructType
import org.apache.spark.unsafe.types.UTF8String

import io.serac.spark.source.files.RecordFallback

/** Spark's JSON parser, given one line at a time. */
private final class JsonRecords(required: StructType, options: JSONOptions, filters: Seq[Filter])
    extends RecordFallback {
  @transient private lazy val filtered = parser(filters)
  @transient private lazy val unfiltered = parser(Nil)

  /** Filters apply only to a line that is one object, and may stop it before a fault. */
  override def parse(record: Array[Byte]): Iterator[InternalRow] = {
    val rows = filtered.parse(record)
    if (rows.hasNext || filters.isEmpty) rows
    else Iterator.fill(Try(unfiltered.parse(record).size).getOrElse(1))(null)
  }

  private def parser(pushed: Seq[Filter]): FailureSafeParser[Array[Byte]] = {
    val corrupt = options.columnNameOfCorruptRecord
    val stored = StructType(required.filterNot(_.name == corrupt))
    val jackson = new JacksonParser(stored, options, allowArrayAsStructs = true, pushed)
    def open(factory: JsonFactory, line: Array[Byte]) = options.encoding match {
      case Some(encoding) => CreateJacksonParser.text(encoding, factory, new Text(line))
      case None => CreateJacksonParser.text(factory, new Text(line))
    }
    new FailureSafeParser[Array[Byte]](
      jackson.parse[Array[Byte]](_, open, UTF8String.fromBytes(_)),
      options.parseMode,
      required,
      corrupt)
  }
}
