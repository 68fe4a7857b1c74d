package org.apache.spark.sql.serac

import java.io.{DataOutputStream, OutputStream}
import java.nio.channels.Channels

import org.apache.arrow.vector.VectorSchemaRoot
import org.apache.arrow.vector.ipc.{ArrowStreamWriter, WriteChannel}
import org.apache.arrow.vector.ipc.message.{IpcOption, MessageSerializer}
import org.apache.spark.{JobArtifactSet, TaskContext}
import org.apache.spark.api.python.{ChainedPythonFunctions, PythonEvalType}
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.PythonUDF
import org.apache.spark.sql.catalyst.plans.{logical, QueryPlan}
import org.apache.spark.sql.errors.QueryExecutionErrors
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.python._
import org.apache.spark.sql.execution.python.EvalPythonExec.ArgumentMetadata
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.{DataType, StructType}
import org.apache.spark.sql.vectorized.ColumnarBatch

import io.serac.spark.planner.convert.PythonOperators.{grouping, mapping}
import io.serac.spark.stage.ArrowMessage

/** Sends ready Arrow messages to Python through Spark's runners, in the place of Spark's `node`. */
final class PythonCalls(node: SparkPlan, evalType: Int, sent: StructType) extends Serializable {
  private val counters = node.metrics
  private val zone = node.conf.sessionLocalTimeZone
  private val settings = ArrowPythonRunner.getPythonRunnerConfMap(node.conf)
  private val artifacts = JobArtifactSet.getCurrentJobArtifactState.map(_.uuid)
  private val large = node.conf.arrowUseLargeVarTypes
  private val logs = Option.when(node.conf.pythonWorkerLoggingEnabled)(node.session.sessionUUID)
  private val profiler = node.conf.pythonUDFProfiler
  private val checksFrames = node.conf.pysparkArrowValidateSchema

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
      evalType,
      arguments,
      sent,
      zone,
      large,
      settings,
      counters,
      artifacts,
      logs,
      profiler) {
      override protected def writeNextBatchToArrowStream(
          root: VectorSchemaRoot,
          writer: ArrowStreamWriter,
          out: DataOutputStream,
          noRows: Iterator[Iterator[InternalRow]]): Boolean =
        send(messages.nextOption(), out)(close())
    }
    start(runner).tapEach { batch =>
      val (expected, actual) = (results.map(_.dataType), typesOf(batch))
      if (!DataType.equalsIgnoreCompatibleCollation(expected, actual)) {
        throw QueryExecutionErrors.arrowDataTypeMismatchError("pandas_udf()", expected, actual)
      }
    }
  }

  def map(udf: PythonUDF, messages: Iterator[ArrowMessage]): Iterator[ColumnarBatch] =
    start(new FrameRunner(udf, Array(0), messages)).tapEach { batch =>
      val actual = typesOf(batch).take(1)
      if (checksFrames && !DataType.equalsIgnoreCompatibleNullability(actual.head, udf.dataType)) {
        val name = PythonEvalType.toString(evalType)
        throw QueryExecutionErrors.arrowDataTypeMismatchError(name, Seq(udf.dataType), actual)
      }
    }

  /** Each group is an Arrow stream of its own, after a one. A zero follows the last. */
  def applyToGroups(
      udf: PythonUDF,
      offsets: Array[Int],
      messages: Iterator[ArrowMessage]): Iterator[ColumnarBatch] =
    start(new FrameRunner(udf, offsets, messages) {
      private var isInGroup = false
      writer = new ArrowStreamWriter(root, null, OutputStream.nullOutputStream())

      override protected def announce(next: Option[ArrowMessage], out: DataOutputStream): Unit =
        if (next.forall(_.startsGroup)) {
          val channel = new WriteChannel(Channels.newChannel(out))
          if (isInGroup) ArrowStreamWriter.writeEndOfStream(channel, IpcOption.DEFAULT)
          isInGroup = next.isDefined
          out.writeInt(next.size)
          if (isInGroup) MessageSerializer.serialize(channel, root.getSchema): Unit
        }
    })

  private class FrameRunner(udf: PythonUDF, offsets: Array[Int], messages: Iterator[ArrowMessage])
      extends ArrowPythonRunner(
        Seq(chained(Seq(udf))),
        evalType,
        Array(offsets),
        sent,
        zone,
        large,
        settings,
        counters,
        artifacts,
        logs,
        profiler) {
    protected def announce(next: Option[ArrowMessage], out: DataOutputStream): Unit = ()

    override protected def writeNextBatchToArrowStream(
        root: VectorSchemaRoot,
        writer: ArrowStreamWriter,
        out: DataOutputStream,
        noRows: Iterator[Iterator[InternalRow]]): Boolean = {
      val next = messages.nextOption()
      announce(next, out)
      send(next, out)(close())
    }
  }

  private def send(next: Option[ArrowMessage], out: DataOutputStream)(end: => Unit): Boolean = {
    next.fold(end) { message =>
      out.write(message.bytes)
      counters("pythonDataSent").add(message.bytes.length.toLong)
    }
    next.isDefined
  }

  private def start(runner: RowInputArrowPythonRunner): Iterator[ColumnarBatch] =
    runner.compute(Iterator.empty, TaskContext.getPartitionId(), TaskContext.get())

  private def chained(chain: Seq[PythonUDF]) =
    (ChainedPythonFunctions(chain.map(_.func)), chain.last.resultId.id)

  private def typesOf(batch: ColumnarBatch)
      : Seq[DataType] = (0 until batch.numCols).map(batch.column(_).dataType)
}

object PythonCalls {

  /** The operators that give whole frames to a function. */
  val frameOperators: Seq[Class[_]] = Seq(
    classOf[MapInArrowExec],
    classOf[MapInPandasExec],
    classOf[FlatMapGroupsInArrowExec],
    classOf[FlatMapGroupsInPandasExec])

  /** Converts one of those. */
  def convert(node: SparkPlan): SparkPlan = (node: @unchecked) match {
    case MapInArrowExec(udf, _, _, isBarrier, profile) => mapping(node, udf, isBarrier, profile)
    case MapInPandasExec(udf, _, _, isBarrier, profile) => mapping(node, udf, isBarrier, profile)
    case FlatMapGroupsInArrowExec(keys, udf, _, _) => grouping(node, keys, udf, sendsStruct = true)
    case FlatMapGroupsInPandasExec(keys, udf, _, _) =>
      grouping(node, keys, udf, sendsStruct = false)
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
