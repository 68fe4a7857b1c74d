package io.serac.spark.nodes

import org.apache.spark.resource.ResourceProfile
import org.apache.spark.sql.catalyst.expressions.{BoundReference, Expression, PythonUDF}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.serac.PythonCalls
import org.apache.spark.sql.types.StructType
import org.apache.spark.sql.vectorized.{ColumnarBatch, ColumnVector}

import io.serac.spark.expressions.NestedOrder
import io.serac.spark.stage.{ArrowChunks, Pipeline, StageBuilder}

/** `mapInArrow` and `mapInPandas`. The function sees the names in `sentSchema`. */
case class SeracMapInBatchExec(
    function: PythonUDF,
    sentSchema: StructType,
    isBarrier: Boolean,
    profile: Option[ResourceProfile],
    child: SparkPlan)(val original: Original)
    extends PythonExec {

  override def arguments: Seq[Expression] = LazyRows.references(child.output, 0)

  override protected def sendsStruct: Boolean = true

  override protected def emit(stage: StageBuilder): Pipeline = {
    val calls = new PythonCalls(original.plan, function.evalType, wireSchema)
    val (gatherer, udf, results) = (gathering, function, schema)
    val run = (events: Iterator[ColumnarBatch]) =>
      PythonFrames.chunks(calls.map(udf, gatherer.messages(events, _ => ())), results)
    val input = sending(Nil)
    val chunks = if (isBarrier) input.barrier().mapPartitions(run) else input.mapPartitions(run)
    receiving(stage, profile.fold(chunks)(chunks.withResources(_)), output.indices, kept = 0)
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)(original)
}

/**
 * `applyInArrow` and `applyInPandas`, over sorted groups. Python gets the child's `columns`, among
 * which are the `keys`, and then from `firstValue` on those of the function's frame.
 */
case class SeracFlatMapGroupsExec(
    function: PythonUDF,
    columns: Seq[Int],
    keys: Seq[Int],
    firstValue: Int,
    sentSchema: StructType,
    sendsStruct: Boolean,
    child: SparkPlan)(val original: Original)
    extends PythonExec {

  override def arguments: Seq[Expression] = columns.map(LazyRows.references(child.output, 0))

  override protected def groupKeys: Seq[Expression] =
    keys.map(key => NestedOrder.key(BoundReference(key, sentSchema(key).dataType, true)))

  override protected def emit(stage: StageBuilder): Pipeline = {
    val calls = new PythonCalls(original.plan, function.evalType, wireSchema)
    val (gatherer, udf, results) = (gathering, function, schema)
    val listed = (keys.size +: keys) ++ (firstValue until columns.size)
    val offsets = (listed.size +: listed).toArray
    val chunks = sending(Nil).mapPartitions { events =>
      val messages = gatherer.messages(events, _ => ())
      if (!messages.hasNext) Iterator.empty
      else PythonFrames.chunks(calls.applyToGroups(udf, offsets, messages), results)
    }
    receiving(stage, chunks, output.indices, kept = 0)
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)(original)
}

private object PythonFrames {

  /** Python returns a frame as one column of structs. */
  def chunks(frames: Iterator[ColumnarBatch], schema: StructType): Iterator[Array[Byte]] = {
    val chunks = new ArrowChunks(schema)
    frames.flatMap { frame =>
      val fields = Array.tabulate[ColumnVector](schema.size)(frame.column(0).getChild)
      chunks.of(new ColumnarBatch(fields, frame.numRows))(0, frame.numRows)
    }
  }
}
