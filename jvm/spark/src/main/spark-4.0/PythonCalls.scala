package org.apache.spark.sql.serac

import java.io.DataOutputStream

import org.apache.arrow.vector.VectorSchemaRoot
import org.apache.arrow.vector.ipc.ArrowStreamWriter
import org.apache.spark.{JobArtifactSet, TaskContext}
import org.apache.spark.api.python.ChainedPythonFunctions
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.PythonUDF
import org.apache.spark.sql.catalyst.plans.{logical, QueryPlan}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.python._
import org.apache.spark.sql.execution.python.EvalPythonExec.ArgumentMetadata
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.{DataType, StructType}
import org.apache.spark.sql.vectorized.ColumnarBatch

import io.serac.spark.planner.convert.PythonOperators.mapping
import io.serac.spark.stage.ArrowMessage

/** Sends ready Arrow messages to Python through Spark's runners, in the place of Spark's `node`. */
final class PythonCalls(node: SparkPlan, kind: Int, sent: StructType) extends Serializable {
  private val counters = node.metrics
  private val zone = node.conf.sessionLocalTimeZone
  private val settings = ArrowPythonRunner.getPythonRunnerConfMap(node.conf)
  private val artifacts = JobArtifactSet.getCurrentJobArtifactState.map(_.uuid)
  private val large = node.conf.arrowUseLargeVarTypes
  private val profiler = node.conf.pythonUDFProfiler

  /** Each chain of UDFs, innermost first, takes the columns at its places, perhaps by name. */
  def evaluate(
      chains: Seq[Seq[PythonUDF]],
      places: Seq[Seq[(Int, Option[String])]],
      messages: Iterator[ArrowMessage],
      results: StructType): Iterator[ColumnarBatch] = {
    val arguments =
      places.map(_.map { case (place, name) => ArgumentMetadata(place, name) }.toArray).toArray
    val runner = new ArrowPythonWithNamedArgumentRunner(
      chains.map(chained),
      kind,
      arguments,
      sent,
      zone,
      large,
      settings,
      counters,
      artifacts,
      profiler) {
      override protected def writeNextBatchToArrowStream(
          root: VectorSchemaRoot,
          writer: ArrowStreamWriter,
          out: DataOutputStream,
          noRows: Iterator[Iterator[InternalRow]]): Boolean =
        send(messages.nextOption(), out)(close())
    }
    runner.compute(Iterator.empty, TaskContext.getPartitionId(), TaskContext.get()).tapEach {
      batch =>
        val expected = results.map(_.dataType)
        val actual = (0 until batch.numCols).map(batch.column(_).dataType)
        assert(
          DataType.equalsIgnoreCompatibleCollation(expected, actual),
          s"Invalid schema from pandas_udf: expected ${expected.mkString(", ")}, " +
            s"got ${actual.mkString(", ")}"
        )
    }
  }

  def map(udf: PythonUDF, messages: Iterator[ArrowMessage]): Iterator[ColumnarBatch] =
    new ArrowPythonRunner(
      Seq(chained(Seq(udf))),
      kind,
      Array(Array(0)),
      sent,
      zone,
      large,
      settings,
      counters,
      artifacts,
      profiler) {
      override protected def writeNextBatchToArrowStream(
          root: VectorSchemaRoot,
          writer: ArrowStreamWriter,
          out: DataOutputStream,
          noRows: Iterator[Iterator[InternalRow]]): Boolean =
        send(messages.nextOption(), out)(close())
    }.compute(Iterator.empty, TaskContext.getPartitionId(), TaskContext.get())

  /** Never planned: this Spark wants a group in one batch, for which the engine may lack room. */
  def applyToGroups(
      udf: PythonUDF,
      offsets: Array[Int],
      messages: Iterator[ArrowMessage]): Iterator[ColumnarBatch] =
    throw new IllegalStateException("Spark 4.0 sends its own groups to Python")

  private def send(next: Option[ArrowMessage], out: DataOutputStream)(end: => Unit): Boolean = {
    next.fold(end) { message =>
      out.write(message.bytes)
      counters("pythonDataSent").add(message.bytes.length.toLong)
    }
    next.isDefined
  }

  private def chained(chain: Seq[PythonUDF]) =
    (ChainedPythonFunctions(chain.map(_.func)), chain.last.resultId.id)

}

object PythonCalls {

  /** The operators that give whole frames to a function. */
  val frameOperators: Seq[Class[_]] = Seq(
    classOf[MapInArrowExec],
    classOf[MapInPandasExec])

  /** Converts one of those. */
  def convert(node: SparkPlan): SparkPlan = (node: @unchecked) match {
    case MapInArrowExec(udf, _, _, isBarrier, profile) => mapping(node, udf, isBarrier, profile)
    case MapInPandasExec(udf, _, _, isBarrier, profile) => mapping(node, udf, isBarrier, profile)
  }

  def isBarrier(node: QueryPlan[_]): Boolean = node match {
    case map: logical.MapInArrow => map.isBarrier
    case map: logical.MapInPandas => map.isBarrier
    case map: MapInArrowExec => map.isBarrier
    case map: MapInPandasExec => map.isBarrier
    case _ => false
  }

  def mostBatchBytes(conf: SQLConf): Option[Long] = Some(conf.arrowMaxBytesPerBatch)
}
