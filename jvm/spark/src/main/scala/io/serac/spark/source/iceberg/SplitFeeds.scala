package io.serac.spark.source.iceberg

import scala.collection.compat._
import scala.jdk.CollectionConverters._
import scala.jdk.OptionConverters._

import org.apache.iceberg.{Partitioning, ScanTask, Table}
import org.apache.iceberg.io.FileIO
import org.apache.iceberg.spark.{SparkSchemaUtil, SparkSQLProperties}
import org.apache.iceberg.types.Types.NestedField
import org.apache.spark.sql.SparkSession

import io.serac.iceberg._
import io.serac.proto
import io.serac.spark.expressions.Types
import io.serac.spark.stage.{Feed, SharedDeletes}

/** Describes the splits of one scan, which reads `fields`, to the tasks that will read them. */
private final class SplitFeeds(
    val table: Table,
    fields: Seq[NestedField],
    directIo: Option[FileIO],
    input: Int) {
  import SplitFeeds._

  private val paths = new LocalPaths(directIo.toJava)

  /** A feed for each split of each task. */
  def of(session: SparkSession, tasks: IndexedSeq[Seq[ScanTask]]): IndexedSeq[Seq[Feed.File]] = {
    val splits = tasks.flatten
    val keys = keysOf(table, fields, splits)
    val messages =
      new SplitMessages(fields.asJava, keys.asJava, paths, () => Partitioning.partitionType(table))
    val groups = new DeleteGroups(table.specs, splits.asJava)
    val uses = tasks.map(_.map(split => split -> groups.uses(split).asScala.toSeq))
    val shared = share(session, keys, uses.map(_.flatMap(_._2.map(_._1)).distinct))
    uses.map(_.map { case (split, deletes) =>
      val iceberg = proto.IcebergSplit.newBuilder()
      val remote = Seq.newBuilder[Feed.Remote]
      deletes.foreach {
        case (group, count) if group.isShared =>
          iceberg.addSharedDeletes(
            proto.IcebergSplit.SharedUse.newBuilder().setId(shared(group).id).setFileCount(count))
        case (group, _) =>
          val own = group.message(paths)
          iceberg.addOwnDeletes(own)
          remote ++= remoteParts(group, own)
      }
      val message = messages.fileTask(split, iceberg)
      if (!message.hasLocalPath) {
        val size = ScanMessages.dataFile(split).fileSizeInBytes
        remote += Feed.Remote(message.getLocation, size, message.getStart, message.getLength)
      }
      val leased = deletes.flatMap { case (group, _) => shared.get(group) }
      Feed.File(input, message.build().toByteArray, remote.result(), deletes = leased)
    })
  }

  /** Sends the executors the shared ones among the groups, which are listed for each task. */
  private def share(
      session: SparkSession,
      keys: Seq[EqualityKey],
      groupsByTask: Seq[Seq[DeleteGroups.Group]]
  ): Map[DeleteGroups.Group, SharedDeletes] = {
    val listed = groupsByTask.flatten.filter(_.isShared)
    val taskCounts = listed.groupMapReduce(identity)(_ => 1)(_ + _)
    val groups = listed.distinct
    val columns = keys.map(key => key.field.fieldId -> keyColumn(table, key)).toMap
    val caches = CacheSettings.forall(session.conf.getOption(_).forall(_.toBoolean))
    val builds = groups.zipWithIndex.map { case (group, index) =>
      val files = group.message(paths)
      val deletes = proto.SharedDeletes.newBuilder()
        .setId(SharedDeletes.id(input, index))
        .setGroup(files)
        .addAllKeyColumns(group.keyIds.asScala.map(id => columns(id)).asJava)
      val message =
        proto.SharedBuild.newBuilder().setKind(proto.SharedBuild.Kind.DELETES).setDeletes(deletes)
      SharedDeletes.Build(
        message.build().toByteArray,
        remoteParts(group, files),
        cached = caches && taskCounts(group) > 1)
    }
    groups.zip(SharedDeletes.publish(session.sparkContext, input, builds)).toMap
  }
}

private object SplitFeeds {
  private val CacheSettings = Seq(
    SparkSQLProperties.EXECUTOR_CACHE_ENABLED,
    SparkSQLProperties.EXECUTOR_CACHE_DELETE_FILES_ENABLED)

  /** The Scan message's key columns, for a scan that reads any of these tasks. */
  def keyColumns(table: Table, fields: Seq[NestedField], tasks: Seq[ScanTask]): Seq[proto.Field] =
    keysOf(table, fields, tasks).map(keyColumn(table, _))

  private def keysOf(table: Table, fields: Seq[NestedField], tasks: Seq[ScanTask]) =
    EqualityKey.findAll(EqualityKey.schemasOf(table), fields.asJava, tasks.asJava).asScala.toSeq

  private def keyColumn(table: Table, key: EqualityKey): proto.Field = {
    val dataType = SparkSchemaUtil.convert(key.field.`type`)
    new FieldMessages(table).field(key.column, key.path, Types.toProto(dataType))
  }

  /** What is read of a group through the FileIO, in order. */
  private def remoteParts(group: DeleteGroups.Group, message: proto.DeleteGroup): Seq[Feed.Remote] =
    group.files.asScala.toSeq.zip(message.getFilesList.asScala).collect {
      case (file, described) if !described.hasLocalPath =>
        val part = IcebergStore.partOf(file)
        Feed.Remote(part.location, part.size, part.start, part.length, part.blob)
    }
}
