package io.serac.spark.stage

import java.nio.ByteBuffer
import java.nio.charset.StandardCharsets.UTF_8

import scala.collection.mutable

import org.apache.spark.sql.serac.Budget

import io.serac.core.Host
import io.serac.iceberg.FileReader
import io.serac.spark.expressions.SiteRunner
import io.serac.spark.source.RemoteFiles

/** Serves the engine its memory, chunks and files. Once closed it only takes memory back. */
private final class SparkHost(
    budget: Budget,
    private var inputs: Map[Int, Iterator[Array[Byte]]],
    files: Seq[(Feed.Remote, RemoteFiles)],
    val sites: SiteRunner
) extends Host
    with AutoCloseable {
  private val stores = files.map { case (file, store) => file.location -> store }.toMap
  private val readers = mutable.Map.empty[RemoteFiles, FileReader]

  override def reserve(bytes: Long): Long = {
    val granted = budget.reserve(bytes)
    if (granted == bytes) granted
    else {
      ExecutorState.freeIdle()
      granted + budget.reserve(bytes - granted)
    }
  }

  override def release(bytes: Long): Unit = budget.release(bytes)

  override def nextChunk(input: Int): Array[Byte] = inputs.get(input).flatMap(_.nextOption()).orNull

  override def fileSize(location: Array[Byte]): Long = {
    val name = new String(location, UTF_8)
    reader(name).size(name)
  }

  override def fileRead(location: Array[Byte], offset: Long, destination: ByteBuffer): Unit = {
    val name = new String(location, UTF_8)
    reader(name).read(name, offset, destination)
  }

  override def evaluate(site: Int, rows: Array[Byte]): Array[Byte] = sites.evaluate(site, rows)

  private def reader(location: String): FileReader =
    readers.getOrElseUpdate(stores(location), stores(location).newReader())

  override def close(): Unit = {
    inputs = Map.empty
    readers.values.foreach(_.close())
  }
}
