package org.apache.spark.sql.serac

import org.apache.spark.util.KnownSizeEstimation

/** Spares Spark from measuring a broadcast by walking all that it refers to. */
trait SmallObject extends KnownSizeEstimation {
  override def estimatedSize: Long = 32L << 10
}
