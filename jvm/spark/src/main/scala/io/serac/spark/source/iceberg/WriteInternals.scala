package io.serac.spark.source.iceberg

import java.util.{Map => JavaMap}

import scala.collection.compat._

import org.apache.iceberg.{DataFile, FileFormat, Schema, Table}
import org.apache.iceberg.deletes.DeleteGranularity
import org.apache.iceberg.io.WriteResult
import org.apache.iceberg.spark.{SparkWriteConf, SparkWriteRequirements}
import org.apache.iceberg.util.DeleteFileSet
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.sql.connector.write._
import org.apache.spark.sql.connector.write.streaming.StreamingWrite
import org.apache.spark.sql.execution.streaming.sources.MicroBatchWrite

import io.serac.iceberg.write.WriteOptions
import io.serac.spark.source.iceberg.Members.{field, read}

/**
 * Serac's reflection into Iceberg's writes, which are package-private. Every member is looked up
 * here and now, so that a missing one is a fallback and not a failure half way.
 */
private final class WriteInternals(write: AnyRef, kind: Class[_]) {
  import WriteInternals._

  private val isDelta = kind.getSimpleName == Delta

  /** Holds the options of a write's files. */
  private val settings: AnyRef = if (isDelta) field[AnyRef](write, "context") else write
  private val queryId: String = field(settings, "queryId")

  private val factory = inner(if (isDelta) "PositionDeltaWriteFactory" else "WriterFactory")
  private val tableBroadcast = factory.getDeclaredField("tableBroadcast")
  private val deletesBroadcast =
    Option.when(isDelta)(factory.getDeclaredField("rewritableDeletesBroadcast"))
  private val message =
    if (isDelta) inner("DeltaTaskCommit").getDeclaredConstructor(classOf[WriteResult])
    else inner("TaskCommit").getDeclaredConstructor(classOf[Array[DataFile]])
  message.setAccessible(true)

  val table: Table = field(write, "table")

  val options: WriteOptions = {
    val properties: JavaMap[String, String] = field(write, "writeProperties")
    if (isDelta) new WriteOptions(deltaData.orNull, deletes, null, properties)
    else new WriteOptions(data, null, null, properties)
  }

  /** Has Iceberg send the executors what its own writers would need. */
  def share(batch: BatchWrite, tasks: Int): Shared = {
    val info: PhysicalWriteInfo = () => tasks
    val (writers: AnyRef, operationId) = batch match {
      case micro: MicroBatchWrite =>
        val epoch = field[Long](micro, "epochId")
        (micro.writeSupport.createStreamingWriterFactory(info), s"$queryId-$epoch")
      case _ => (batch.createBatchWriterFactory(info), if (isDelta) queryId else s"$queryId-0")
    }
    val earlier = deletesBroadcast.flatMap(found => Option(read[EarlierDeletes](found, writers)))
    Shared(read[Broadcast[Table]](tableBroadcast, writers), earlier, operationId)
  }

  /** What Iceberg's commit expects of a task that wrote these files. */
  def commitMessage(files: WriteResult): WriterCommitMessage = {
    val argument: AnyRef = if (isDelta) files else files.dataFiles
    message.newInstance(argument).asInstanceOf[WriterCommitMessage]
  }

  private def inner(name: String): Class[_] =
    kind.getClassLoader.loadClass(s"${kind.getName}$$$name")

  /** Early versions mark no file as sorted. */
  private def sortOrderId: Int =
    if (!Members.hasMethod(classOf[SparkWriteConf], "outputSortOrderId")) 0
    else {
      field[SparkWriteConf](write, "writeConf")
        .outputSortOrderId(field[SparkWriteRequirements](write, "writeRequirements"))
    }

  private def data = new WriteOptions.Data(
    field[FileFormat](write, "format"),
    field[Schema](write, "writeSchema"),
    table.specs.get(field[Int](write, "outputSpecId")),
    sortOrderId,
    field[Long](write, "targetFileSize"),
    field[Boolean](write, "useFanoutWriter")
  )

  private def deltaData =
    Option.unless(field[AnyRef](write, "command") == RowLevelOperation.Command.DELETE) {
      new WriteOptions.Data(
        field[FileFormat](settings, "dataFileFormat"),
        field[Schema](settings, "dataSchema"),
        table.spec,
        Members.recent[Int](write, "sortOrderId").getOrElse(0),
        field[Long](settings, "targetDataFileSize"),
        field[Boolean](settings, "useFanoutWriter")
      )
    }

  private def deletes = new WriteOptions.Deletes(
    field[FileFormat](settings, "deleteFileFormat"),
    field[Long](settings, "targetDeleteFileSize"),
    field[DeleteGranularity](settings, "deleteGranularity"))
}

private object WriteInternals {
  private val Plain = "SparkWrite"
  private val Delta = "SparkPositionDeltaWrite"

  /** By data file, the delete files that new ones replace. */
  type EarlierDeletes = Broadcast[JavaMap[String, DeleteFileSet]]

  /** `operationId` is part of each file's name. */
  final case class Shared(
      table: Broadcast[Table],
      earlierDeletes: Option[EarlierDeletes],
      operationId: String)

  /** Takes one of Iceberg's writes, or its streaming form. Says why if it cannot be trusted. */
  def of(origin: AnyRef): Either[String, WriteInternals] = {
    val write = if (origin.isInstanceOf[StreamingWrite]) field[AnyRef](origin, Outer) else origin
    Members.classes(write).find(kind => Set(Plain, Delta)(kind.getSimpleName))
      .map(new WriteInternals(write, _))
      .toRight(s"${write.getClass.getSimpleName} is not a kind of write that Serac knows")
      .flatMap(found => IcebergRelease.running.whyNot(found.table).toLeft(found))
  }

  private val Outer = "this$0"
}
