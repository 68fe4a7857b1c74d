package io.serac.spark.stage

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.serac.PythonCalls
import org.apache.spark.sql.types._
import org.apache.spark.sql.vectorized.ColumnarBatch

import io.serac.proto
import io.serac.proto.Node

/** An Arrow IPC message for Python. */
final case class ArrowMessage(bytes: Array[Byte], startsGroup: Boolean)

/**
 * Has the engine cut its rows into Arrow messages of the sizes that Spark's settings ask for: see
 * gather.h. A message has the `sent` columns, as fields of one column if they go `inStruct`.
 */
final class Gathering(sent: StructType, inStruct: Boolean, largeStrings: Boolean)
    extends Serializable {

  /** The operator, for an input whose first columns are kept. The keys are bound to all of them. */
  def node(stage: StageBuilder, conf: SQLConf, kept: Int, keys: Seq[Expression]): Node.Builder = {
    val rows = conf.arrowMaxRecordsPerBatch
    val bytes = PythonCalls.mostBatchBytes(conf).foldLeft(Gathering.MostBytes)(math.min)
    Node.newBuilder().setGather(
      proto.Gather.newBuilder()
        .setKept(kept)
        .addAllGroupKeys(stage.messages(keys))
        .setRows(if (rows > 0) rows else Int.MaxValue)
        .setBytes(bytes))
  }

  /** What a pipeline that ends in that operator returns. */
  def events(stage: StageBuilder, pipeline: Pipeline): RDD[ColumnarBatch] =
    stage.batches(pipeline, Seq(BinaryType, BooleanType, ArrayType(sent)))

  /** `keep` gets the blocks of a message's kept columns before the message is returned. */
  def messages(events: Iterator[ColumnarBatch], keep: Array[Byte] => Unit): Iterator[ArrowMessage] =
    events.flatMap { event =>
      val (kept, startsGroup, complete) = (event.column(0), event.column(1), event.column(2))
      Option(kept.getBinary(0)).foreach(keep)
      if (complete.isNullAt(0)) Iterator.empty
      else {
        val rows = complete.getChild(0).asInstanceOf[ArrowColumn]
        val columns = if (inStruct) Seq(rows) else rows.children.toSeq
        val bytes = ArrowMessages.of(columns, rows.rowCount, largeStrings)
        Iterator.single(ArrowMessage(bytes, startsGroup.getBoolean(0)))
      }
    }
}

private object Gathering {

  /** A message must fit an array, even if its small decimals double in size. */
  private val MostBytes = 512L << 20
}
