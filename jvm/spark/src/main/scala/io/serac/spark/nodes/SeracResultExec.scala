package io.serac.spark.nodes

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution.{ColumnarToRowExec, SQLExecution, SparkPlan}
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}
import org.apache.spark.sql.serac.ResultChunks

import io.serac.proto
import io.serac.spark.stage.{NodeMetrics, Pipeline, Rows, StageBuilder}

/**
 * The conversion to rows at the end of a native plan. The engine lays them out, so no code is
 * generated, and a small last stage needs no job: see [[DriverStage]].
 */
final class SeracResultExec(native: SparkPlan) extends ColumnarToRowExec(native) {
  override def nodeName: String = "ColumnarToRow"

  override def supportCodegen: Boolean = false

  override lazy val metrics: Map[String, SQLMetric] =
    Map(NodeMetrics.Rows -> SQLMetrics.createMetric(sparkContext, "number of output rows"))

  override def doExecute(): RDD[InternalRow] = {
    val stage = new StageBuilder(session)
    stage.rows(pipeline(stage, None), output.size)
  }

  override def executeCollect(): Array[InternalRow] = collected(None)

  /** From several tasks, Spark takes ever more until it has enough. */
  override def executeTake(rows: Int): Array[InternalRow] =
    if (rows > 0 && child.outputPartitioning.numPartitions == 1) collected(Some(rows))
    else super.executeTake(rows)

  private def collected(limit: Option[Int]): Array[InternalRow] = executeQuery {
    val stage = new StageBuilder(session)
    val chunks = stage.rowChunks(pipeline(stage, limit))
    val runsHere = !stage.serializer.hostExpressions.anyEvaluated && DriverStage.suits(child)
    val here = if (runsHere) ResultChunks.onDriver(chunks) else None
    here.foreach(_ => postMetrics())
    val rows = here.getOrElse(ResultChunks.byJob(chunks)).flatMap(Rows.ofChunk(_, output.size))
    limit.fold(rows)(rows.take).toArray
  }

  private def pipeline(stage: StageBuilder, limit: Option[Int]): Pipeline = {
    val last = limit.fold(SeracExec.counter) { rows =>
      proto.Node.newBuilder().setLimit(proto.Limit.newBuilder().setCount(rows.toLong))
    }
    SeracExec.pipeline(stage, child).andThen(last).metered(stage.newSlot(metrics))
  }

  private def postMetrics(): Unit = SQLMetrics.postDriverMetricUpdates(
    sparkContext,
    sparkContext.getLocalProperty(SQLExecution.EXECUTION_ID_KEY),
    (this +: DriverStage.nodes(child)).flatMap(_.metrics.values))

  override protected def withNewChildInternal(newChild: SparkPlan): ColumnarToRowExec =
    new SeracResultExec(newChild)
}

object SeracResultExec {
  def atRoot(plan: SparkPlan): SparkPlan = plan match {
    case ColumnarToRowExec(native: SeracExec) =>
      val result = new SeracResultExec(native)
      result.copyTagsFrom(plan)
      result
    case limit: SeracCollectLimitExec =>
      val limited =
        new SeracCollectLimitExec(limit.limit, atRoot(asRows(limit.child)), limit.offset)
      limited.copyTagsFrom(limit)
      limited
    case _ => plan
  }

  private def asRows(plan: SparkPlan): SparkPlan =
    if (plan.isInstanceOf[SeracExec]) ColumnarToRowExec(plan) else plan
}
