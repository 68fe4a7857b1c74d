package io.serac.spark.nodes

import org.apache.spark.sql.execution.{RDDScanExec, SparkPlan}
import org.apache.spark.sql.execution.exchange.Exchange
import org.apache.spark.sql.serac.Version

/** Questions about the plans of micro-batches. */
private[spark] object Streams {

  /** Whether a node's rows come from a stream. */
  def includes(node: SparkPlan): Boolean = node.logicalLink.exists(_.isStreaming)

  /** Whether the task that runs a node also reads or writes a state store beneath it. */
  def hasStateBeneath(node: SparkPlan): Boolean =
    node.children.exists(inTask(_)(_.isInstanceOf[Version.StatefulOperator]))

  /**
   * Whether a task must read all of a node's rows, wanted or not: a stream counts them and takes
   * its watermark from them, and commits state after the last. Any RDD may be a micro-batch.
   */
  def mustBeDrained(node: SparkPlan): Boolean = inTask(node) {
    case _: Version.StatefulOperator | _: Version.Watermark => true
    case _: RDDScanExec | _: SeracBatchInputExec => true
    case other => other.children.isEmpty && (includes(other) || Version.readsStream(other))
  }

  private def inTask(node: SparkPlan)(wanted: SparkPlan => Boolean): Boolean =
    !node.isInstanceOf[Exchange] && (wanted(node) || node.children.exists(inTask(_)(wanted)))
}
