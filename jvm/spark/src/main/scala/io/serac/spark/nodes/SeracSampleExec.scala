package io.serac.spark.nodes

import java.nio.ByteBuffer

import scala.collection.compat._
import scala.util.hashing.MurmurHash3

import org.apache.commons.math3.util.FastMath
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}

import io.serac.proto
import io.serac.spark.stage.StageBuilder

/** Draws the rows that Spark would, given Spark's partitions with their rows in Spark's order. */
case class SeracSampleExec(
    lower: Double,
    upper: Double,
    withReplacement: Boolean,
    seed: Long,
    child: SparkPlan
)(val original: Original)
    extends UnaryExecNode
    with LazyReplacement {

  override protected def emitLazily(stage: StageBuilder, columns: Seq[Int]): LazyRows = {
    val input = stage.newInput()
    val sample = proto.RandomSample.newBuilder().setInput(input).setLower(lower).setUpper(upper)
    if (withReplacement) sample.setZeroChance(FastMath.exp(lower - upper))
    val rows = readLazily(stage, child, columns)
    val unseeded = rows.pipeline.tasks
    val tasks = unseeded.zip(taskSeeds.take(unseeded.size).toList).map { case (feeds, own) =>
      Chunks.ofLongs(input, own) +: feeds
    }
    rows
      .copy(pipeline = rows.pipeline.copy(tasks = tasks))
      .andThen(proto.Node.newBuilder().setRandomSample(sample))
      .metered(stage.newSlot(metrics))
  }

  private def taskSeeds: Iterator[Long] =
    if (withReplacement) {
      val random = new java.util.Random(seed)
      Iterator.continually(random.nextLong())
    } else Iterator.from(0).map(task => scrambled(seed + task))

  /** The state in which Spark's xorshift generator starts. */
  private def scrambled(number: Long): Long = {
    val bytes = ByteBuffer.allocate(8).putLong(number).array
    val low = MurmurHash3.bytesHash(bytes, MurmurHash3.arraySeed)
    MurmurHash3.bytesHash(bytes, low).toLong << 32 | Integer.toUnsignedLong(low)
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)(original)
}
