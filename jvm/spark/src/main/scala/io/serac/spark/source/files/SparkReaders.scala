package io.serac.spark.source.files

import java.nio.ByteBuffer

import scala.util.control.NonFatal

import org.apache.spark.{SparkEnv, TaskContext}
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.datasources.{FilePartition, FileScanRDD, PartitionedFile}
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.serac.Internals
import org.apache.spark.sql.types.{LongType, StringType, StructType}
import org.apache.spark.unsafe.types.UTF8String

import io.serac.spark.source.ScanColumn
import io.serac.spark.stage.Rows

/**
 * Spark's own readers, for the splits that the engine gives up on. They serve the two inputs of a
 * FileTable message. Few tasks need them, so they travel as bytes.
 *
 * @param recipe
 *   keeps the readers' broadcasts alive on the driver
 */
final class SparkReaders private (
    val wholeInput: Int,
    val resumedInput: Int,
    @transient val recipe: SparkReaders.Recipe,
    splitCount: SQLMetric)
    extends Serializable {
  private val bytes = {
    val buffer = SparkEnv.get.closureSerializer.newInstance().serialize(recipe)
    val copy = new Array[Byte](buffer.remaining)
    buffer.get(copy)
    copy
  }

  /** What one task has of them. */
  final class InTask(task: TaskContext) {
    private lazy val own = SparkEnv.get.closureSerializer.newInstance()
      .deserialize[SparkReaders.Recipe](
        ByteBuffer.wrap(bytes),
        Thread.currentThread.getContextClassLoader)
    private lazy val projection = UnsafeProjection.create(own.columns)
    private var split: PartitionedFile = _
    private var chunks = Option.empty[Iterator[Array[Byte]]]

    /**
     * Says which split the engine has come to. The thread is told too, for an `input_file_name()`
     * in another plan that takes these rows as an RDD, as in `foreachBatch`.
     */
    def moveTo(file: PartitionedFile): Unit = {
      split = file
      chunks = None
      Internals.setInputFile(Some(file))
    }

    /** What follows the last split. */
    def end(): Iterator[Array[Byte]] = {
      Internals.setInputFile(None)
      Iterator.empty
    }

    val inputs: Map[Int, Iterator[Array[Byte]]] =
      Map(wholeInput -> input(own.whole), resumedInput -> input(own.resumed))

    private def input(reader: => FileScanRDD): Iterator[Array[Byte]] = new Iterator[Array[Byte]] {
      override def hasNext: Boolean = {
        if (chunks.isEmpty) chunks = Some(read(reader))
        chunks.get.hasNext
      }

      /** Spark's reader forgets the file at its end, which comes before the last chunk is used. */
      override def next(): Array[Byte] =
        try chunks.get.next()
        finally Internals.setInputFile(Some(split))
    }

    /** A failure waits until the rows before it are out, since a LIMIT may want no more. */
    private def read(reader: FileScanRDD): Iterator[Array[Byte]] = {
      splitCount.add(1)
      val rows = reader.compute(FilePartition(0, Array(split)), task)
      val facts =
        InternalRow(UTF8String.fromString(split.urlEncodedPath), split.start, split.length, -1L)
      val joined = new JoinedRow
      var failure = Option.empty[Throwable]
      def nextRow(): InternalRow =
        try {
          facts.setLong(SparkReaders.Count, facts.getLong(SparkReaders.Count) + 1)
          if (rows.hasNext) projection(joined(facts, rows.next())) else null
        } catch {
          case NonFatal(cause) =>
            failure = Some(cause)
            null
        }
      val good = Iterator.continually(nextRow()).takeWhile(_ != null)
      Rows.toChunks(good, own.columns.map(_.dataType).toArray) ++
        failure.iterator.map(cause => throw cause)
    }
  }
}

private[spark] object SparkReaders {

  /** `columns` are bound to a split's path, start, length and count of rows, and then a row. */
  final case class Recipe(whole: FileScanRDD, resumed: FileScanRDD, columns: Seq[Expression])

  private val Count = 3

  private[files] def apply(
      node: FileSourceScanExec,
      plan: StockPlan,
      format: NativeFormat,
      columns: Seq[ScanColumn],
      newInput: () => Int,
      splitCount: SQLMetric): SparkReaders = {
    val required = node.requiredSchema
    val adds = format.isColumnar && !required.fieldNames.contains(FileColumns.RowIndex)
    val wanted: StructType = if (adds) required.add(FileColumns.RowIndex, LongType) else required
    def bound(column: Int) = BoundReference(
      Count + 1 + column + (if (adds && column >= required.size) 1 else 0),
      node.output(column).dataType,
      nullable = true)
    val values = columns.map {
      case ScanColumn.Field(i, path) => path.foldLeft[Expression](bound(i))(GetStructField(_, _))
      case ScanColumn.File => BoundReference(0, StringType, nullable = false)
      case ScanColumn.SplitStart => BoundReference(1, LongType, nullable = false)
      case ScanColumn.SplitLength => BoundReference(2, LongType, nullable = false)
    }
    val position =
      if (format.isColumnar) Count + 1 + wanted.fieldIndex(FileColumns.RowIndex) else Count
    val whole = plan.reader(wanted, plan.filters)
    // Rows that are only counted must all be returned.
    val resumed = if (format.isColumnar || plan.filters.isEmpty) whole else plan.reader(wanted, Nil)
    val recipe = Recipe(whole, resumed, values :+ BoundReference(position, LongType, false))
    new SparkReaders(newInput(), newInput(), recipe, splitCount)
  }
}
