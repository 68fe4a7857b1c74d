package org.apache.spark.sql.serac

import java.io.DataOutputStream
import java.nio.channels.Channels

import scala.collection.mutable

import org.apache.arrow.vector.ipc.{ArrowStreamWriter, WriteChannel}
import org.apache.arrow.vector.ipc.message.{IpcOption, MessageSerializer}
import org.apache.spark.api.python.PythonRDD
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.Dataset
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec
import org.apache.spark.sql.util.ArrowUtils

import io.serac.spark.nodes.SeracExec
import io.serac.spark.stage.{Gathering, StageBuilder}

/**
 * Serves a result to the Python package's `toArrow` and `toPandas`, in PySpark's protocol: an Arrow
 * stream with tasks' batches as they arrive, and then their true order.
 */
object ArrowCollector {

  /** Returns what PySpark needs to connect. */
  def serve(frame: Dataset[_]): Array[Any] = PythonRDD.serveToStream("serac-arrow") { stream =>
    val query = frame.queryExecution
    SQLExecution.withNewExecutionId(query, Some("collectAsArrowToPython")) {
      query.executedPlan.resetMetrics()
      send(frame, query.executedPlan, new DataOutputStream(stream))
    }
  }

  private def send(frame: Dataset[_], plan: SparkPlan, out: DataOutputStream): Unit = {
    val conf = frame.queryExecution.sparkSession.sessionState.conf
    val large = Version.collectsLargeStrings(conf)
    val refusesRepeatedNames = conf.pandasStructHandlingMode == "legacy"
    val channel = new WriteChannel(Channels.newChannel(out))
    MessageSerializer.serialize(
      channel,
      ArrowUtils.toArrowSchema(
        frame.schema,
        conf.sessionLocalTimeZone,
        refusesRepeatedNames,
        large))
    val taskOfBatch = mutable.ArrayBuffer.empty[Int]
    try {
      val messages = nativeEnd(plan).fold(Version.arrowFromRows(frame, plan))(fromBatches(_, large))
      messages.context.runJob(
        messages,
        (all: Iterator[Array[Byte]]) => all.toArray,
        (task: Int, all: Array[Array[Byte]]) =>
          all.foreach { message =>
            out.write(message)
            taskOfBatch += task
          })
    } finally {
      // The client reads to the end before it asks whether the job failed.
      ArrowStreamWriter.writeEndOfStream(channel, IpcOption.DEFAULT)
      out.writeInt(taskOfBatch.size)
      taskOfBatch.indices.sortBy(taskOfBatch).foreach(out.writeInt)
    }
  }

  /** Runs the stages before the last, and returns that if the engine makes its rows. */
  private def nativeEnd(plan: SparkPlan): Option[SparkPlan] = plan match {
    case adaptive: AdaptiveSparkPlanExec => nativeEnd(adaptive.finalPhysicalPlan)
    case _ => SeracExec.behindRows(plan)
  }

  private def fromBatches(plan: SparkPlan, large: Boolean): RDD[Array[Byte]] = {
    val stage = new StageBuilder(plan.session)
    val gathering = new Gathering(plan.schema, inStruct = false, large)
    val rows = SeracExec.pipeline(stage, plan).andThen(gathering.node(stage, plan.conf, 0, Nil))
    gathering.events(stage, rows).mapPartitions(gathering.messages(_, _ => ()).map(_.bytes))
  }
}
