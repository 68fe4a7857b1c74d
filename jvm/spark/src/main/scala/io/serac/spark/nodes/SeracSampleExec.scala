package io.serac.spark.nodes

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
    readLazily(stage, child, columns)
      .seeded(input, taskSeeds)
      .andThen(proto.Node.newBuilder().setRandomSample(sample))
      .metered(stage.newSlot(metrics))
  }

  private def taskSeeds: Iterator[Long] =
    if (withReplacement) {
      val random = new java.util.Random(seed)
      Iterator.continually(random.nextLong())
    } else Iterator.from(0).map(Draw(proto.Draw.Kind.UNIFORM, seed).seedOf)

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)(original)
}
