package io.serac.spark.source.iceberg

import java.util.concurrent.CompletableFuture

import scala.collection.compat._
import scala.jdk.CollectionConverters._

import org.apache.iceberg.{BaseScanTaskGroup, ScanTask}
import org.apache.iceberg.hadoop.Util
import org.apache.iceberg.io.FileIO
import org.apache.iceberg.util.ThreadPools

import io.serac.spark.stage.Feed

/** Tells Spark's scheduler which hosts store a task's blocks, where the file system says. */
private object Locality {

  /** Each split costs a call to the name node, so tasks are looked up side by side. */
  def hint(
      io: FileIO,
      tasks: IndexedSeq[Seq[ScanTask]],
      feeds: IndexedSeq[Seq[Feed.File]]): IndexedSeq[Seq[Feed.File]] = {
    val lookups = tasks.map { splits =>
      CompletableFuture.supplyAsync(
        () => Util.blockLocations(io, new BaseScanTaskGroup(splits.asJava)).toSeq,
        ThreadPools.getWorkerPool)
    }
    feeds.lazyZip(lookups).map((task, hosts) => task.map(_.copy(hosts = hosts.join())))
  }
}
