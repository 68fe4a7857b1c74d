package io.serac.spark.nodes

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.expressions.{BoundReference, Expression}
import org.apache.spark.sql.execution.UnaryExecNode
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.types.StructType
import org.apache.spark.sql.vectorized.ColumnarBatch

import io.serac.spark.stage.{Gathering, NodeMetrics, Pipeline, StageBuilder}

/**
 * A node that sends its input to Python as Arrow batches, and reads the results likewise. Python's
 * runner pulls input while its output is being pulled, so the two sides are separate runs of the
 * engine in one task.
 */
trait PythonExec extends UnaryExecNode with Replacement {
  override lazy val metrics: Map[String, SQLMetric] =
    NodeMetrics.create(sparkContext) ++ original.plan.metrics

  override def nodeName: String = "Serac" + original.plan.nodeName

  /** What Python gets, bound to the child. */
  def arguments: Seq[Expression]

  /** Bound to the arguments. */
  protected def groupKeys: Seq[Expression] = Nil

  protected def sentSchema: StructType

  protected def sendsStruct: Boolean

  protected final def gathering: Gathering =
    new Gathering(sentSchema, sendsStruct, conf.arrowUseLargeVarTypes)

  /** The schema of Python's input. */
  protected final def wireSchema: StructType =
    if (sendsStruct) new StructType().add("struct", sentSchema) else sentSchema

  /** The first run, in which the `kept` columns of the child pass Python by. */
  protected final def sending(kept: Seq[Int]): RDD[ColumnarBatch] = {
    val stage = new StageBuilder(session)
    gathering.events(stage, gathered(stage, kept))
  }

  /** The start of the second. */
  protected final def receiving(
      stage: StageBuilder,
      chunks: RDD[Array[Byte]],
      columns: Seq[Int],
      kept: Int): Pipeline =
    stage.readArrow(chunks, columns.map(output(_).dataType), kept)
      .andThen(SeracExec.counter).metered(stage.newSlot(metrics))

  override private[nodes] def emitDry(stage: StageBuilder): Pipeline = gathered(stage, Nil)

  private def gathered(stage: StageBuilder, kept: Seq[Int]): Pipeline = {
    val all = kept.map(i => BoundReference(i, child.output(i).dataType, true)) ++ arguments
    SeracExec.pipeline(stage, child)
      .andThen(SeracExec.project(stage, all))
      .andThen(gathering.node(stage, conf, kept.size, groupKeys))
      .metered(stage.newSlot(metrics.filter(_._1 == NodeMetrics.Time)))
  }
}
