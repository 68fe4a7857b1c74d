package io.serac.spark.source.iceberg

import java.util.OptionalInt

import scala.jdk.CollectionConverters._
import scala.jdk.OptionConverters._

import org.apache.iceberg.MetadataColumns._
import org.apache.iceberg.io.WriteResult
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.ProjectingInternalRow
import org.apache.spark.sql.connector.write.{BatchWrite, WriterCommitMessage}

import io.serac.iceberg.write.WriteMessages
import io.serac.proto
import io.serac.spark.stage.{Pipeline, StageBuilder}

/**
 * Where a write finds things in its input's rows.
 *
 * @param data
 *   the columns of the table's rows
 * @param metadata
 *   a row-level command's columns about each row, which begins with its operation
 */
final case class WriteColumns(data: Seq[Int], metadata: Seq[ProjectingInternalRow] = Nil) {
  private[iceberg] def named(name: String): Int =
    metadata.flatMap(part => part.schema.fieldNames.toSeq.zip(part.colOrdinals)).toMap.apply(name)
}

/** A write that Iceberg has planned and the engine can carry out. */
final class IcebergWrite private (internals: WriteInternals, columns: WriteColumns) {
  import internals.options

  private val messages = new WriteMessages(internals.table, options)

  private val fields = Option(options.data).toSeq.flatMap(_.schema.columns.asScala)

  /**
   * Spark 4 has a command's lineage among the metadata. Otherwise it is among the table's columns.
   */
  private val lineageApart = fields.drop(columns.data.size)

  private val dataColumns: Seq[Int] =
    columns.data.take(fields.size) ++ lineageApart.map(field => columns.named(field.name))

  /** Ends a pipeline with the writer, and returns the files of each of its tasks. */
  def tasks(stage: StageBuilder, rows: Pipeline, batch: BatchWrite, slot: Int): RDD[WriteResult] = {
    val earlierInput = stage.newInput()
    val deletes = Option(options.deletes).map { _ =>
      new WriteMessages.DeleteColumns(
        columns.named(FILE_PATH.name),
        columns.named(ROW_POSITION.name),
        columns.named(SPEC_ID.name),
        columns.named(PARTITION_COLUMN_NAME),
        earlierInput)
    }
    val operation = if (columns.metadata.isEmpty) OptionalInt.empty else OptionalInt.of(0)
    val message = messages.message(dataColumns.map(Int.box).asJava, operation, deletes.toJava)
      .toBuilder
    if (message.hasData)
      message.setData(message.getData.toBuilder.setKeepsLineage(lineageApart.isEmpty))
    val pipeline = rows.andThen(proto.Node.newBuilder().setWrite(message)).metered(slot)
    stage.files(
      pipeline,
      new WriteTask(internals.share(batch, rows.tasks.size), options, earlierInput))
  }

  def commitMessage(files: WriteResult): WriterCommitMessage = internals.commitMessage(files)
}

object IcebergWrite {

  /** Takes Iceberg's write or streaming write. Returns why if the engine cannot carry it out. */
  def of(origin: AnyRef, columns: WriteColumns): Either[String, IcebergWrite] =
    IcebergRelease.running.mismatch.toLeft(origin).flatMap(WriteInternals.of).map(new IcebergWrite(
      _,
      columns))
      .flatMap(write => write.messages.whyNot().toScala.toLeft(write))
}
