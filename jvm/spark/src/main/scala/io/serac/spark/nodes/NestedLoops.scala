package io.serac.spark.nodes

import java.util.BitSet

import com.google.protobuf.ByteString
import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.types.BooleanType
import org.apache.spark.sql.vectorized.ColumnarBatch

import io.serac.proto.Join.Kind
import io.serac.spark.stage.{Pipeline, StageBuilder}

/**
 * Joins with a broadcast side without keys, so tests every pair that the bounds allow. No one task
 * knows whether a broadcast row has a match, so where that matters a job of its own finds out
 * first, as in Spark, and one more task returns the broadcast rows.
 */
case class SeracBroadcastNestedLoopJoinExec(
    kind: Kind,
    buildsLeft: Boolean,
    condition: Option[Expression],
    left: SparkPlan,
    right: SparkPlan
)(val original: Original)
    extends NativeJoin {

  override protected def emitLazily(stage: StageBuilder, columns: Seq[Int]): LazyRows = {
    def probing(as: Kind) = withSharedTable(
      stage,
      message(stage, columns).setKind(as),
      SeracExec.pipeline(stage, probe),
      Nil)
    def buildRows = withSharedTable(
      stage,
      message(stage, columns).setMatched(ByteString.copyFrom(matchedBuildRows.toByteArray)),
      Pipeline(StageBuilder.blockSource(stage.newInput(), probe.output), IndexedSeq(Nil)),
      Nil
    )
    def withBuildRows(pairs: Pipeline) =
      joined(stage, SeracUnionExec.combine(stage, Seq(pairs, buildRows), aligned = false), columns)
    kind match {
      case Kind.BUILD_OUTER => withBuildRows(probing(Kind.INNER))
      case Kind.FULL_OUTER => withBuildRows(probing(Kind.PROBE_OUTER))
      case Kind.BUILD_SEMI | Kind.BUILD_ANTI | Kind.BUILD_EXISTENCE =>
        joined(stage, buildRows, columns)
      case _ => broadcastJoin(stage, columns, Nil, Nil)
    }
  }

  override private[nodes] def emitDry(stage: StageBuilder): Pipeline =
    withOwnTables(stage, message(stage, output.indices))((probed, _) => probed)

  @transient private lazy val matchedBuildRows: BitSet = {
    val stage = new StageBuilder(session)
    val join = message(stage, Nil).setKind(Kind.BUILD_EXISTENCE).addOutput(NativeJoin.FlagColumn)
    val flags = withSharedTable(stage, join, SeracExec.pipeline(stage, probe), Nil)
    val matched = new BitSet
    sparkContext.runJob(
      stage.batches(flags, Seq(BooleanType)),
      NestedLoops.bits _,
      (_: Int, bits: BitSet) => matched.or(bits))
    matched
  }

  override protected def withNewChildrenInternal(
      newLeft: SparkPlan,
      newRight: SparkPlan): SparkPlan =
    copy(left = newLeft, right = newRight)(original)
}

/** An inner join without keys, with a task for each pair of a left and a right partition. */
case class SeracCartesianProductExec(
    buildsLeft: Boolean,
    condition: Option[Expression],
    left: SparkPlan,
    right: SparkPlan
)(val original: Original)
    extends NativeJoin {

  override def kind: Kind = Kind.INNER

  override protected def emitLazily(stage: StageBuilder, columns: Seq[Int]): LazyRows = {
    val pipeline = withOwnTables(stage, message(stage, columns)) { (probed, built) =>
      val (outer, inner) = if (buildsLeft) (built, probed) else (probed, built)
      outer.flatMap(feeds => inner.map(feeds ++ _))
    }
    joined(stage, pipeline, columns)
  }

  override protected def withNewChildrenInternal(
      newLeft: SparkPlan,
      newRight: SparkPlan): SparkPlan =
    copy(left = newLeft, right = newRight)(original)
}

private object NestedLoops {

  /** The positions of the true values in the batches' one column. */
  def bits(batches: Iterator[ColumnarBatch]): BitSet = {
    val bits = new BitSet
    var start = 0
    batches.foreach { batch =>
      val flags = batch.column(0)
      (0 until batch.numRows).foreach(row => if (flags.getBoolean(row)) bits.set(start + row))
      start += batch.numRows
    }
    bits
  }
}
