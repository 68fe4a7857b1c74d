package io.serac.spark.source.files

import java.net.URI

import scala.collection.compat._
import scala.collection.mutable
import scala.jdk.CollectionConverters._

import org.apache.hadoop.fs.{LocalFileSystem, Path, RawLocalFileSystem}
import org.apache.spark.sql.execution.datasources.{FilePartition, PartitionedFile}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.util.SerializableConfiguration

import io.serac.files.{ByteSource, FileStore, HadoopSource}
import io.serac.proto
import io.serac.spark.Settings
import io.serac.spark.stage.Feed

/** Describes the splits of one scan to the tasks that will read them. */
private final class FileFeeds(
    plan: StockPlan,
    format: NativeFormat,
    constants: PartitionedFile => Seq[proto.FileTask.Constant],
    input: Int,
    conf: SQLConf) {
  private val isDirect = Settings.DirectLocalRead(conf)
  private val isLocalByAuthority = mutable.Map.empty[String, Boolean]

  def of(task: FilePartition): Seq[Feed.File] = {
    val hosts = plan.hosts(task)
    task.files.toSeq.map { file =>
      val message = proto.FileTask.newBuilder()
        .setLocation(file.urlEncodedPath)
        .setStart(file.start)
        .setLength(file.length)
        .addAllConstants(constants(file).asJava)
      localPath(file.pathUri).foreach(message.setLocalPath)
      val remote = if (message.hasLocalPath) Nil else Seq(format.remote(file))
      Feed.File(input, message.build().toByteArray, remote, hosts, split = Some(file))
    }
  }

  /** Only the plain local file systems are bypassed: any other may do more than read. */
  private def localPath(uri: URI): Option[String] = {
    def isPlain = FileFeeds.PlainSystems(new Path(uri).getFileSystem(plan.hadoop).getClass.getName)
    Option.when(
      isDirect && uri.getScheme == "file" &&
        isLocalByAuthority.getOrElseUpdate(uri.getAuthority, isPlain))(uri.getPath)
  }
}

private object FileFeeds {

  /** Hive's, which only renames otherwise, replaces Hadoop's wherever Hive's jars are. */
  private val PlainSystems = Set(
    classOf[LocalFileSystem].getName,
    classOf[RawLocalFileSystem].getName,
    "org.apache.hadoop.hive.ql.io.ProxyLocalFileSystem")

  private val UserSettings = Seq(
    SQLConf.FILES_MAX_PARTITION_BYTES,
    SQLConf.FILES_OPEN_COST_IN_BYTES,
    SQLConf.FILES_MIN_PARTITION_NUM,
    SQLConf.FILES_MAX_PARTITION_NUM,
    SQLConf.LEAF_NODE_DEFAULT_PARALLELISM
  )

  /** Spark counts 4 MiB for a file. The engine opens one quickly, and fetches the next ahead. */
  private val FileCostBytes = 256L << 10

  /**
   * Joins neighbouring tasks of small files, if that halves their number. Rows keep their order.
   */
  def merged(
      tasks: IndexedSeq[Seq[Feed.File]],
      cores: Int,
      conf: SQLConf): IndexedSeq[Seq[Feed.File]] = {
    val weights = tasks.map(_.flatMap(_.split).map(_.length + FileCostBytes).sum.toDouble)
    val total = weights.sum
    val count = math.ceil(total / conf.filesMaxPartitionBytes.toDouble).max(cores.toDouble)
    val isWanted = Settings.TaskSizing(conf) && !UserSettings.exists(s => conf.contains(s.key))
    if (!isWanted || count * 2 > tasks.size) tasks
    else {
      val starts = weights.scanLeft(0.0)(_ + _)
      tasks.indices.groupBy(i => (starts(i) / total * count).toInt).toIndexedSeq.sortBy(_._1)
        .map(_._2.flatMap(tasks))
    }
  }
}

/** Opens files by their URL-encoded paths, as Spark names them. */
private final class HadoopStore(hadoop: SerializableConfiguration)
    extends FileStore
    with Serializable {
  override def file(location: String, size: Long): ByteSource = {
    val path = new Path(new URI(location))
    new HadoopSource(path.getFileSystem(hadoop.value), path)
  }
}
