package org.apache.spark.sql.serac

import java.io.DataOutputStream

import org.apache.arrow.vector.VectorSchemaRoot
import org.apache.arrow.vector.ipc.ArrowStreamWriter
import org.apache.spark.{ContextAwareIterator, JobArtifactSet, TaskContext}
import org.apache.spark.api.python.ChainedPythonFunctions
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.PythonUDF
import org.apache.spark.sql.catalyst.plans.{logical, QueryPlan}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.python._
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.StructType
import org.apache.spark.sql.vectorized.ColumnarBatch

import io.serac.spark.planner.convert.PythonOperators.mapping
import io.serac.spark.stage.ArrowMessage

/** Sends ready Arrow messages to Python through Spark's runner, in the place of Spark's `node`. */
final class PythonCalls(node: SparkPlan, evalType: Int, sent: StructType) extends Serializable {
  private val counters = node.metrics
  private val zone = node.conf.sessionLocalTimeZone
  private val settings = ArrowPythonRunner.getPythonRunnerConfMap(node.conf)
  private val artifacts = JobArtifactSet.getCurrentJobArtifactState.map(_.uuid)
  private val large = node.conf.arrowUseLargeVarTypes

  /** Each chain of UDFs, innermost first, takes the columns at its places. None has a name. */
  def evaluate(
      chains: Seq[Seq[PythonUDF]],
      places: Seq[Seq[(Int, Option[String])]],
      messages: Iterator[ArrowMessage],
      results: StructType): Iterator[ColumnarBatch] =
    run(chains, places.map(_.map(_._1).toArray).toArray, messages).map { batch =>
      val expected = results.map(_.dataType)
      val actual = (0 until batch.numCols).map(batch.column(_).dataType)
      assert(
        expected == actual,
        s"Invalid schema from pandas_udf: expected ${expected.mkString(", ")}, " +
          s"got ${actual.mkString(", ")}")
      batch
    }

  def map(udf: PythonUDF, messages: Iterator[ArrowMessage]): Iterator[ColumnarBatch] =
    run(Seq(Seq(udf)), Array(Array(0)), messages)

  /** Never planned: this Spark wants a group in one batch, for which the engine may lack room. */
  def applyToGroups(
      udf: PythonUDF,
      offsets: Array[Int],
      messages: Iterator[ArrowMessage]): Iterator[ColumnarBatch] =
    throw new IllegalStateException("Spark 3.5 sends its own groups to Python")

  private def run(
      chains: Seq[Seq[PythonUDF]],
      offsets: Array[Array[Int]],
      messages: Iterator[ArrowMessage]): Iterator[ColumnarBatch] = {
    val task = TaskContext.get()
    val functions = chains.map(chain => ChainedPythonFunctions(chain.map(_.func)))
    new ArrowPythonRunner(
      functions,
      evalType,
      offsets,
      sent,
      zone,
      large,
      settings,
      counters,
      artifacts) {
      override protected def writeIteratorToArrowStream(
          root: VectorSchemaRoot,
          writer: ArrowStreamWriter,
          out: DataOutputStream,
          noRows: Iterator[Iterator[InternalRow]]): Unit =
        new ContextAwareIterator(task, messages).foreach { message =>
          out.write(message.bytes)
          counters("pythonDataSent").add(message.bytes.length.toLong)
        }
    }.compute(Iterator.empty, task.partitionId(), task)
  }
}

object PythonCalls {

  /** The operators that give whole frames to a function. */
  val frameOperators: Seq[Class[_]] = Seq(classOf[PythonMapInArrowExec], classOf[MapInPandasExec])

  /** Converts one of those. */
  def convert(node: SparkPlan): SparkPlan = (node: @unchecked) match {
    case PythonMapInArrowExec(udf, _, _, isBarrier) => mapping(node, udf, isBarrier, None)
    case MapInPandasExec(udf, _, _, isBarrier) => mapping(node, udf, isBarrier, None)
  }

  def isBarrier(node: QueryPlan[_]): Boolean = node match {
    case map: logical.PythonMapInArrow => map.isBarrier
    case map: logical.MapInPandas => map.isBarrier
    case map: PythonMapInArrowExec => map.isBarrier
    case map: MapInPandasExec => map.isBarrier
    case _ => false
  }

  def mostBatchBytes(conf: SQLConf): Option[Long] = None
}
