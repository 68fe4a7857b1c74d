package org.apache.spark.sql.serac

import java.lang.reflect.InvocationTargetException
import java.nio.file.Path

import scala.collection.compat._
import scala.collection.mutable.ArrayBuffer

import org.apache.arrow.memory.BufferAllocator
import org.apache.spark.{RangePartitioner, SparkConf, SparkContext, SparkEnv, TaskContext}
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.internal.config
import org.apache.spark.rdd.InputFileBlockHolder
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.connector.expressions.filter.Predicate
import org.apache.spark.sql.execution.datasources.PartitionedFile
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Strategy
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.util.ArrowUtils
import org.apache.spark.util.Utils
import org.apache.spark.util.random.XORShiftRandom

/** Small parts of Spark that only code in its own packages may call. */
object Internals {

  /** The context's own settings; `getConf` returns a copy. */
  def liveConf(spark: SparkContext): SparkConf = spark.conf

  /**
   * Has sessions check a setting's values as they are set. The application's own is checked now,
   * since Spark would bury that error beneath one about building a session.
   */
  def registerSetting(key: String, default: String)(check: String => Unit): Unit = synchronized {
    Option(SparkEnv.get).flatMap(_.conf.getOption(key)).foreach(check)
    if (!SQLConf.containsConfigKey(key)) {
      SQLConf.buildConf(key).internal().stringConf.checkValue({ text => check(text); true }, "")
        .createWithDefault(default): Unit
    }
  }

  /** Where Spark keeps this process's shuffle and spill files. */
  def localFolders(conf: SparkConf): Seq[String] = Utils.getOrCreateLocalRootDirs(conf).toSeq

  /** The partition to which Spark's round-robin gives a task's first row. */
  def firstDealtPartition(task: Int, partitions: Int): Int =
    (new XORShiftRandom(task.toLong).nextInt(partitions) + 1) % partitions

  /** For the versions whose parser is a private object, of this class. */
  private[serac] def parseJsonPath(parserClass: String, path: String): Option[Seq[Any]] = {
    val parser = Class.forName(parserClass)
    val parse = parser.getMethod("parse", classOf[String])
    try parse.invoke(parser.getField("MODULE$").get(null), path).asInstanceOf[Option[Seq[Any]]]
    catch { case failed: InvocationTargetException => throw failed.getCause }
  }

  def pruningPredicate(filter: Expression): Option[Predicate] =
    DataSourceV2Strategy.translateRuntimeFilterV2(filter)

  def broadcastSerialized(spark: SparkContext, value: Any): Broadcast[Any] =
    spark.broadcastInternal(value, serializedOnly = true)

  def rangeBounds(
      weightedSample: Seq[(InternalRow, Float)],
      partitions: Int,
      ordering: Ordering[InternalRow]
  ): Seq[InternalRow] = {
    implicit val rowOrdering: Ordering[InternalRow] = ordering
    RangePartitioner.determineBounds(ArrayBuffer(weightedSample: _*), partitions).toSeq
  }

  /** Hides what `spark.sql.redaction.string.regex` matches. */
  def redact(conf: SQLConf, text: String): String = Utils.redact(conf.stringRedactionPattern, text)

  /** An unused path in one of the executor's local directories. */
  def newLocalFile(): Path =
    SparkEnv.get.blockManager.diskBlockManager.createTempLocalBlock()._2.toPath

  /** The size of the keys for local files, if they must be encrypted. */
  def ioKeyBits: Option[Int] = {
    val conf = SparkEnv.get.conf
    Option.when(conf.get(config.IO_ENCRYPTION_ENABLED))(
      conf.get(config.IO_ENCRYPTION_KEY_SIZE_BITS))
  }

  def arrowAllocator: BufferAllocator = ArrowUtils.rootAllocator

  /** Tells `input_file_name()` and its like, on this thread. */
  def setInputFile(split: Option[PartitionedFile]): Unit =
    split.fold(InputFileBlockHolder.unset()) { file =>
      InputFileBlockHolder.set(file.urlEncodedPath, file.start, file.length)
    }

  def killIfInterrupted(task: TaskContext): Unit = task.killTaskIfInterrupted()

  def recordInput(task: TaskContext, rows: Long, bytes: Long): Unit = {
    task.taskMetrics().inputMetrics.incRecordsRead(rows)
    task.taskMetrics().inputMetrics.incBytesRead(bytes)
  }

  def recordMemory(task: TaskContext, peak: Long, spilled: Long, onDisk: Long): Unit = {
    task.taskMetrics().incPeakExecutionMemory(peak)
    task.taskMetrics().incMemoryBytesSpilled(spilled)
    task.taskMetrics().incDiskBytesSpilled(onDisk)
  }

  def recordOutput(task: TaskContext, rows: Long, bytes: Long): Unit = {
    task.taskMetrics().outputMetrics.setRecordsWritten(rows)
    task.taskMetrics().outputMetrics.setBytesWritten(bytes)
  }
}
