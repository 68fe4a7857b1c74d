package io.serac.spark.memory

import java.nio.file.{Files, Path}

import scala.collection.mutable.ArrayBuffer
import scala.jdk.CollectionConverters._
import scala.sys.process._

import org.junit.jupiter.api.Assertions.{assertEquals, assertFalse, assertTrue}
import org.junit.jupiter.api.Test

import io.serac.core.HeapBallast

class HeapBallastTest {

  /** The heap is all resident from the start, as it becomes in a long-lived executor. */
  @Test
  def nativeBytesDisplaceTheHeap(): Unit =
    for (collector <- Seq("G1", "Serial")) {
      val command = Seq(ProcessHandle.current.info.command.get, s"-XX:+Use${collector}GC") ++
        Seq("-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch", "-XX:TieredStopAtLevel=1") ++
        Seq("-XX:+ExitOnOutOfMemoryError", "-cp", sys.props("java.class.path"), getClass.getName)
      val output = new StringBuilder
      assertEquals(0, command.!(ProcessLogger(output.append(_).append('\n'))), s"$output")
    }
}

object HeapBallastTest {
  private def residentMebibytes: Long = Files.readAllLines(Path.of("/proc/self/status")).asScala
    .collectFirst { case s"VmRSS:$size kB" => size.trim.toLong >> 10 }.get

  def main(arguments: Array[String]): Unit = {
    val ballast = new HeapBallast
    val before = residentMebibytes
    assertTrue(ballast.add(128L << 20))
    System.gc()
    ballast.maintain()
    val after = residentMebibytes
    assertTrue(before - after > 100, s"$before MiB became $after")

    // The JVM's own objects come first, and then there is no room for the engine.
    val objects = ArrayBuffer.fill(1600)(new Array[Byte](100 << 10))
    assertFalse(ballast.add(1L << 20))

    System.gc()
    while (Runtime.getRuntime.freeMemory > (6 << 20)) objects += new Array[Byte](4 << 10)
    assertFalse(new HeapBallast().add(1L << 20))

    // Once they are garbage, the engine has its room again.
    objects.clear()
    val waited =
      Iterator.range(0, 40).find(_ => ballast.add(1L << 20) || { Thread.sleep(100); false })
    assertTrue(waited.isDefined)
  }
}
