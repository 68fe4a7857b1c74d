package io.serac.spark.stage

import java.nio.charset.StandardCharsets.UTF_8
import java.util.concurrent.ConcurrentHashMap

import scala.collection.compat._

import org.apache.spark.TaskContext
import org.slf4j.LoggerFactory

import io.serac.core.{Engine, NativeTask}

/**
 * How a program's tasks come by a GPU. In local mode Spark assigns none, so they use the first. On
 * a cluster, that might be another application's.
 */
final case class GpuUse(input: Int, isLocal: Boolean) {

  /** The engine's input that names the task's device. */
  def feed(task: TaskContext): (Int, Iterator[Array[Byte]]) = {
    val assigned = task.resources().get("gpu").flatMap(_.addresses.headOption)
    input -> assigned.orElse(Option.when(isLocal)("0")).iterator.map(_.getBytes(UTF_8))
  }
}

object GpuUse {
  private val log = LoggerFactory.getLogger(classOf[GpuUse])
  private val reported = ConcurrentHashMap.newKeySet[String]()

  /** Logs why a task did without its GPU, and what decompresses for one, each text once. */
  def report(task: NativeTask): Unit = {
    Option(task.gpuNote()).filter(reported.add)
      .foreach(log.warn("Serac used the CPU instead of a GPU, because {}", _))
    Option(Engine.gpuDecompression()).filter(reported.add)
      .foreach(log.warn("Serac uses a GPU, and {}", _))
  }
}
