package org.apache.spark.sql.serac

import java.io.ByteArrayInputStream

import scala.util.control.NonFatal

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.csv.{CSVHeaderChecker, CSVOptions, UnivocityParser}
import org.apache.spark.sql.sources.Filter
import org.apache.spark.sql.types.StructType

import io.serac.spark.expressions.CsvFormats
import io.serac.spark.source.files.RecordFallback

/**
 * Spark's CSV parser, given one record at a time.
 *
 * @param options
 *   with no header, unlike `fileOptions`
 */
final class CsvRecords(
    schema: StructType,
    required: StructType,
    options: CSVOptions,
    fileOptions: CSVOptions,
    filters: Seq[Filter])
    extends RecordFallback {
  private val stored = CsvFormats.stored(options, schema)
  private val wanted = CsvFormats.stored(options, required)
  private val pushed = filters.filterNot(_.references.contains(options.columnNameOfCorruptRecord))

  @transient private lazy val unfiltered = started(Nil)
  @transient private lazy val filtered = started(pushed)
  @transient private lazy val noHeader = new CSVHeaderChecker(stored, options, "", false)

  override def parse(record: Array[Byte]): Iterator[InternalRow] =
    read(record, noHeader, unfiltered, filtered)

  override def parseFirst(record: Array[Byte]): Iterator[InternalRow] =
    read(record, noHeader, fresh(Nil), fresh(pushed))

  override def parseHeader(record: Array[Byte], location: String): Iterator[InternalRow] = {
    val named = if (CsvFormats.prunesColumns(options)) wanted else stored
    val checker = new CSVHeaderChecker(named, fileOptions, s"CSV file: $location", true)
    read(record, checker, fresh(Nil), fresh(pushed))
  }

  private def fresh(filters: Seq[Filter]) = new UnivocityParser(stored, wanted, options, filters)

  /** A parser passes over unwanted columns only once it has read a record. */
  private def started(filters: Seq[Filter]): UnivocityParser = {
    val parser = fresh(filters)
    if (!options.multiLine) parser.tokenizer.parseLine(options.delimiter)
    parser
  }

  /**
   * The scan's conditions repeat the filters, which matter only in that they may spare an error.
   */
  private def read(
      record: Array[Byte],
      checker: CSVHeaderChecker,
      plain: UnivocityParser,
      filtering: => UnivocityParser): Iterator[InternalRow] =
    try rows(record, plain, checker).iterator
    catch {
      case NonFatal(_) if pushed.nonEmpty =>
        rows(record, filtering, checker).padTo(1, null).iterator
    }

  private def rows(
      record: Array[Byte],
      parser: UnivocityParser,
      checker: CSVHeaderChecker): List[InternalRow] = {
    val parsed =
      if (options.multiLine)
        UnivocityParser.parseStream(new ByteArrayInputStream(record), parser, checker, required)
      else UnivocityParser.parseIterator(
        Iterator(new String(record, options.charset)),
        parser,
        checker,
        required)
    parsed.map(_.copy()).toList
  }
}
