package io.serac.spark.nodes

import scala.jdk.CollectionConverters._

import org.apache.spark.TaskContext
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.python.{ArrowEvalPythonExec, SeracWaitingRows}
import org.apache.spark.sql.serac.PythonCalls
import org.apache.spark.sql.types.{StructField, StructType}

import io.serac.spark.Settings
import io.serac.spark.expressions.Unsupported
import io.serac.spark.stage.{ArrowMessages, StageBuilder}

/**
 * Computes the arguments of pandas and Arrow UDFs in the engine, and sends Python its batches as
 * they are. The results come back beside the child's rows, as from Spark's own node.
 */
final class SeracArrowEvalPythonExec(
    functions: Seq[PythonUDF],
    results: Seq[Attribute],
    input: SparkPlan,
    kind: Int)
    extends ArrowEvalPythonExec(functions, results, input, kind) {

  def arguments: Seq[Expression] = udfs.flatMap(chain(_).head.children).distinct

  /** A UDF, after those that it directly encloses. */
  private def chain(udf: PythonUDF): Seq[PythonUDF] = udf.children match {
    case Seq(inner: PythonUDF) => chain(inner) :+ udf
    case _ => Seq(udf)
  }

  override protected def doExecute(): RDD[InternalRow] = {
    val written = arguments
    val chains = udfs.map(chain)
    val offsets = chains.map(_.head.children.map(written.indexOf(_)).toArray).toArray
    val schema = StructType(written.indices.map(i => StructField(s"_$i", written(i).dataType)))
    val calls = new PythonCalls(this, chains, offsets, schema)
    val (kept, all, expected) = (child.output, output, resultAttrs.map(_.dataType.catalogString))

    val stage = new StageBuilder(session)
    val columns = BindReferences.bindReferences[Expression](kept, kept) ++
      BindReferences.bindReferences(written, kept)
    val rows = SeracExec.pipeline(stage, child).andThen(SeracExec.project(stage, columns))
    stage.batches(rows, columns.map(_.dataType)).mapPartitions { batches =>
      val task = TaskContext.get()
      val waiting = new SeracWaitingRows(task, kept.size)
      val (keep, join) = (UnsafeProjection.create(kept, kept), UnsafeProjection.create(all, all))
      val messages = batches.map { batch =>
        batch.rowIterator().asScala.foreach(row => waiting.add(keep(row)))
        ArrowMessages.of(batch, kept.size until batch.numCols, calls.largeStrings)
      }
      val joined = new JoinedRow
      calls.run(messages, task).flatMap { batch =>
        val actual = (0 until batch.numCols).map(batch.column(_).dataType.catalogString)
        require(actual == expected, s"Python returned $actual for $expected")
        batch.rowIterator().asScala.map(result => join(joined(waiting.remove(), result)))
      }
    }
  }

  override def canEqual(other: Any): Boolean = other.isInstanceOf[SeracArrowEvalPythonExec]
  override def equals(other: Any): Boolean = canEqual(other) && super.equals(other)

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    new SeracArrowEvalPythonExec(udfs, resultAttrs, newChild, evalType)
}

object SeracArrowEvalPythonExec {
  def replacing(node: ArrowEvalPythonExec): SparkPlan = {
    val mostRows = node.conf.arrowMaxRecordsPerBatch
    if (mostRows > 0 && mostRows < Settings.BatchRows(node.conf)) {
      throw new Unsupported(s"Python wants smaller batches than ${Settings.BatchRows.key}")
    }
    new SeracArrowEvalPythonExec(node.udfs, node.resultAttrs, node.child, node.evalType)
  }
}
