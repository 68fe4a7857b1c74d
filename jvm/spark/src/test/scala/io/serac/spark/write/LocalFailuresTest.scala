package io.serac.spark.write

import io.serac.spark.support.TestSession

class LocalFailuresTest extends FailedWrites {
  override protected def catalog: Map[String, String] = Map(
    "type" -> "hadoop",
    "warehouse" -> TestSession.newFolder().toString,
    "io-impl" -> classOf[FaultyLocalFileIO].getName)
}
