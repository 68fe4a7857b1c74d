package io.serac.spark.stage

import scala.collection.mutable

import org.apache.spark.TaskContext
import org.apache.spark.sql.serac.{Budget, Internals}

import io.serac.files.{Fetcher, FilePart, FileReader}
import io.serac.spark.source.RemoteFiles

/** The readers of a task's scans, which share one allowance for fetching ahead. */
private final class TaskFiles(budget: Budget, private var files: Seq[(Feed.Remote, RemoteFiles)])
    extends Fetcher.Task
    with AutoCloseable {
  private val fetcher = new Fetcher(this, files.headOption.fold(0L)(_._2.prefetchBytes))
  private lazy val stores = files.map { case (file, store) => file.location -> store }.toMap
  private val readers = mutable.Map.empty[RemoteFiles, FileReader]

  /** To be called before any file is read. */
  def add(more: Seq[(Feed.Remote, RemoteFiles)]): Unit = files ++= more

  override def reserve(bytes: Long): Long = budget.reserve(bytes)

  override def release(bytes: Long): Unit = if (bytes > 0) budget.release(bytes)

  override def checkKilled(): Unit = Option(TaskContext.get()).foreach(Internals.killIfInterrupted)

  def isExpendable(location: String): Boolean = stores(location).isExpendable

  def reader(location: String): FileReader = {
    val store = stores(location)
    def parts = files.collect {
      case (file, _) if stores(file.location) eq store =>
        new FilePart(file.location, file.size, file.start, file.length, file.blob)
    }
    readers.getOrElseUpdate(store, store.newReader(parts, fetcher))
  }

  /** Gives back what was fetched ahead, and reads on demand from now on. */
  def stopFetching(): Unit = {
    fetcher.stop()
    readers.values.foreach(_.dropAll())
  }

  override def close(): Unit = {
    stopFetching()
    readers.values.foreach(_.close())
  }
}
