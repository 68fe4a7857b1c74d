package org.apache.spark.sql.serac

import java.io.DataOutputStream

import org.apache.arrow.vector.VectorSchemaRoot
import org.apache.arrow.vector.ipc.ArrowStreamWriter
import org.apache.spark.{JobArtifactSet, TaskContext}
import org.apache.spark.api.python.ChainedPythonFunctions
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.PythonUDF
import org.apache.spark.sql.execution.python._
import org.apache.spark.sql.types.StructType
import org.apache.spark.sql.vectorized.ColumnarBatch

/**
 * Sends ready Arrow messages to Python's workers. Each chain of UDFs, innermost first, takes the
 * columns that `offsets` has for it.
 */
final class PythonCalls(
    node: ArrowEvalPythonExec,
    chains: Seq[Seq[PythonUDF]],
    offsets: Array[Array[Int]],
    arguments: StructType)
    extends Serializable {
  private val evalType = node.evalType
  private val counters = node.metrics
  private val zone = node.conf.sessionLocalTimeZone
  private val settings = ArrowPythonRunner.getPythonRunnerConfMap(node.conf)
  private val artifacts = JobArtifactSet.getCurrentJobArtifactState.map(_.uuid)
  val largeStrings: Boolean = node.conf.arrowUseLargeVarTypes

  def run(messages: Iterator[Array[Byte]], task: TaskContext): Iterator[ColumnarBatch] = {
    val functions = chains.map(chain => ChainedPythonFunctions(chain.map(_.func)))
    new ArrowPythonRunner(
      functions,
      evalType,
      offsets,
      arguments,
      zone,
      largeStrings,
      settings,
      counters,
      artifacts) {
      override protected def writeIteratorToArrowStream(
          root: VectorSchemaRoot,
          writer: ArrowStreamWriter,
          out: DataOutputStream,
          noRows: Iterator[Iterator[InternalRow]]): Unit = messages.foreach { message =>
        out.write(message)
        counters("pythonDataSent").add(message.length.toLong)
      }
    }.compute(Iterator.empty, task.partitionId(), task)
  }
}
