package io.serac.spark.stage

import java.nio.{ByteBuffer, ByteOrder}
import java.util.concurrent.ConcurrentHashMap

import scala.collection.compat._

import org.apache.spark.TaskContext
import org.slf4j.LoggerFactory

/**
 * How a program's tasks come by a GPU. In local mode Spark assigns none, so they use the first. On
 * a cluster, that might be another application's.
 */
final case class GpuUse(input: Int, isLocal: Boolean) {

  /** The engine's input that names the task's device. */
  def feed(task: TaskContext): (Int, Iterator[Array[Byte]]) = {
    val assigned = task.resources().get("gpu").flatMap(_.addresses.headOption)
    val ordinal = assigned.fold(Option.when(isLocal)(0))(_.toIntOption)
    input -> ordinal.iterator.map(
      ByteBuffer.allocate(Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN).putInt(_).array())
  }
}

object GpuUse {
  private val log = LoggerFactory.getLogger(classOf[GpuUse])
  private val reported = ConcurrentHashMap.newKeySet[String]()

  /** Logs why a task did without its GPU, once for each reason. */
  def report(reason: String): Unit =
    if (reported.add(reason)) log.warn("Serac used the CPU instead of a GPU, because {}", reason)
}
