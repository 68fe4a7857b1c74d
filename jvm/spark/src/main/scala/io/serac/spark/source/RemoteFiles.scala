package io.serac.spark.source

import scala.jdk.CollectionConverters._

import org.apache.spark.SparkContext
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.sql.internal.SQLConf

import io.serac.files.{Fetcher, FilePart, FileReader, FileStore}
import io.serac.spark.Settings

/**
 * A scan's store, sent to each executor once, and never as part of a plan. If it `isExpendable`, a
 * read that fails is no error, since Spark's own reader will try the file.
 */
final class RemoteFiles private (
    store: Broadcast[FileStore],
    val prefetchBytes: Long,
    val isExpendable: Boolean)
    extends Serializable {
  def newReader(parts: Seq[FilePart], fetcher: Fetcher): FileReader =
    new FileReader(store.value, parts.asJava, fetcher)
}

object RemoteFiles {
  def apply(
      spark: SparkContext,
      store: FileStore with Serializable,
      isExpendable: Boolean = false): RemoteFiles =
    new RemoteFiles(
      spark.broadcast[FileStore](store),
      Settings.PrefetchBytes(SQLConf.get),
      isExpendable)
}
