package io.serac.spark.nodes

import org.apache.spark.TaskContext
import org.apache.spark.sql.catalyst.expressions.{Expression, NamedArgumentExpression, PythonUDF}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.python.SeracWaitingRows
import org.apache.spark.sql.serac.PythonCalls
import org.apache.spark.sql.types.{StructField, StructType}
import org.apache.spark.sql.vectorized.ColumnarBatch

import io.serac.spark.stage.{ArrowChunks, Pipeline, StageBuilder}

/** Adds a column for each of some bound pandas or Arrow UDFs. */
case class SeracArrowEvalPythonExec(functions: Seq[Expression], evalType: Int, child: SparkPlan)(
    val original: Original
) extends PythonExec {
  import SeracArrowEvalPythonExec._

  private def chains: Seq[Seq[PythonUDF]] = functions.collect { case udf: PythonUDF => chain(udf) }

  /** The distinct arguments, and for each chain the place and the name of each of its own. */
  private def layout: (Seq[Expression], Seq[Seq[(Int, Option[String])]]) = {
    var values = Vector.empty[Expression]
    def place(value: Expression) = {
      val earlier = values.indexWhere(_.semanticEquals(value))
      if (earlier < 0) values :+= value
      if (earlier < 0) values.size - 1 else earlier
    }
    val places = chains.toList.map(_.head.children.toList.map {
      case NamedArgumentExpression(name, value) => (place(value), Some(name))
      case value => (place(value), None)
    })
    (values, places)
  }

  override def arguments: Seq[Expression] = layout._1

  override protected def sentSchema: StructType = StructType(arguments.zipWithIndex.map {
    case (argument, index) => StructField(s"_$index", argument.dataType)
  })

  override protected def sendsStruct: Boolean = false

  override protected def emit(stage: StageBuilder): Pipeline = emitColumns(stage, output.indices)

  override protected def emitColumns(stage: StageBuilder, columns: Seq[Int]): Pipeline = {
    val kept = columns.distinct.filter(_ < child.output.size)
    val returned = kept ++ output.indices.drop(child.output.size)
    val results = StructType(schema.drop(child.output.size))
    val calls = new PythonCalls(original.plan, evalType, wireSchema)
    val (gatherer, udfs, places, keeps) = (gathering, chains, layout._2, kept.nonEmpty)
    val chunks = sending(kept).mapPartitions { events =>
      val waiting = new SeracWaitingRows(TaskContext.get())
      val messages = gatherer.messages(events, block => waiting.add(ArrowChunks.ofKept(block)))
      val batches = calls.evaluate(udfs, places, messages, results)
      interleave(batches, new ArrowChunks(results), Some(waiting).filter(_ => keeps))
    }
    val rows = receiving(stage, chunks, returned, kept.size)
    SeracExec.select(stage, rows, returned.map(output), columns.map(returned.indexOf(_)))
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)(original)
}

object SeracArrowEvalPythonExec {

  /** A UDF, after those that it directly encloses. */
  private def chain(udf: PythonUDF): Seq[PythonUDF] = udf.children match {
    case Seq(inner: PythonUDF) => chain(inner) :+ udf
    case _ => Seq(udf)
  }

  /** Puts each block of kept columns just ahead of its rows' results. */
  private def interleave(
      results: Iterator[ColumnarBatch],
      chunks: ArrowChunks,
      waiting: Option[SeracWaitingRows]): Iterator[Array[Byte]] = {
    var keptRows = 0
    results.flatMap { batch =>
      val slice = chunks.of(batch)
      var done = 0
      Iterator.continually(done).takeWhile(_ < batch.numRows).flatMap { start =>
        val block = waiting.filter(_ => keptRows == 0).map(_.remove())
        if (keptRows == 0) keptRows = block.fold(batch.numRows)(ArrowChunks.keptRows)
        val count = math.min(keptRows, batch.numRows - start)
        keptRows -= count
        done += count
        block.iterator ++ slice(start, count)
      }
    }
  }
}
