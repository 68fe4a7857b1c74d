package io.serac.spark.source.files

import java.io.ByteArrayInputStream
import java.nio.{ByteBuffer, ByteOrder}
import java.util.Locale
import java.util.concurrent.{Callable, Executors, Future, TimeUnit}

import scala.collection.compat._
import scala.collection.concurrent.TrieMap
import scala.jdk.CollectionConverters._
import scala.util.{Try, Using}

import org.apache.hadoop.fs.{FileStatus, FileSystem, Path}
import org.apache.parquet.format.{ColumnMetaData, Type, Util}
import org.apache.spark.sql.execution.datasources.HadoopFsRelation

/** Reads the footers of a few Parquet files side by side. One that is late or bad is left out. */
private final class Footers {
  import Footers._

  private val started = TrieMap.empty[Path, Future[FileSummary]]

  /** What is left of the time that one query may wait for footers. */
  @volatile private var patience = TimeUnit.SECONDS.toNanos(2)

  /** Evenly spaced by name, with the first and the last, which bound a column that ascends. */
  def sample(relation: HadoopFsRelation, files: Seq[FileStatus]): Seq[FileSummary] = {
    val sorted = files.toIndexedSeq.sortBy(_.getPath.toUri)
    val chosen =
      if (sorted.sizeIs <= MostFiles) sorted
      else (0 until MostFiles).map(i => sorted((i * (sorted.size - 1L) / (MostFiles - 1)).toInt))
    lazy val hadoop = relation.sparkSession.sessionState.newHadoopConfWithOptions(relation.options)
    def start(file: FileStatus) = {
      val system = file.getPath.getFileSystem(hadoop)
      pool.submit(new Callable[FileSummary] {
        override def call(): FileSummary = read(system, file)
      })
    }
    val pending = chosen.map(file => started.getOrElseUpdate(file.getPath, start(file)))
    val deadline = System.nanoTime + patience
    val done = pending.flatMap { footer =>
      Try(footer.get(deadline - System.nanoTime, TimeUnit.NANOSECONDS)).toOption
    }
    patience = (deadline - System.nanoTime).max(0L)
    done
  }
}

private object Footers {
  private val MostFiles = 8
  private val TailBytes = 64 << 10
  private val MostFooterBytes = 8 << 20

  private val pool = Executors.newCachedThreadPool { task =>
    val thread = new Thread(null, task, "serac-footers", 0, false)
    thread.setDaemon(true)
    thread
  }

  def union(parts: Seq[FileSummary.Column], scale: Double): FileSummary.Column =
    FileSummary.Column(parts.map(_.low).min, parts.map(_.high).max, parts.map(_.bytes).sum * scale)

  private def read(system: FileSystem, file: FileStatus): FileSummary = {
    val footer = Using.resource(system.open(file.getPath)) { stream =>
      def tail(size: Int) = {
        val bytes = new Array[Byte](size)
        stream.readFully(file.getLen - size, bytes)
        bytes
      }
      val first = tail(file.getLen.min(TailBytes.toLong).toInt)
      val size = littleEndian(first).getInt(first.length - 8) + 8
      require(size > 8 && size <= MostFooterBytes)
      val bytes = if (size <= first.length) first else tail(size)
      Util.readFileMetaData(new ByteArrayInputStream(bytes, bytes.length - size, size))
    }
    val columns = for {
      group <- footer.getRow_groups.asScala.toSeq
      chunk <- group.getColumns.asScala.map(_.getMeta_data) if chunk.getPath_in_schemaSize == 1
      column <- summarize(chunk)
    } yield chunk.getPath_in_schema.get(0).toLowerCase(Locale.ROOT) -> column
    val merged = columns.groupMap(_._1)(_._2).map { case (name, parts) => name -> union(parts, 1) }
    FileSummary(footer.getNum_rows.toDouble, file.getLen, merged)
  }

  private def summarize(chunk: ColumnMetaData): Option[FileSummary.Column] = {
    def number(bytes: Array[Byte]): Option[Double] = Option(bytes).map(littleEndian).collect {
      case value if chunk.getType == Type.INT32 => value.getInt.toDouble
      case value if chunk.getType == Type.INT64 => value.getLong.toDouble
      case value if chunk.getType == Type.FLOAT => value.getFloat.toDouble
      case value if chunk.getType == Type.DOUBLE => value.getDouble
    }
    for {
      statistics <- Option(chunk.getStatistics)
      low <- number(statistics.getMin_value).orElse(number(statistics.getMin))
      high <- number(statistics.getMax_value).orElse(number(statistics.getMax))
      if low <= high && java.lang.Double.isFinite(high - low)
    } yield FileSummary.Column(low, high, chunk.getTotal_compressed_size.toDouble)
  }

  private def littleEndian(bytes: Array[Byte]): ByteBuffer =
    ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN)
}
