package io.serac.spark.nodes

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.plans.physical.SinglePartition
import org.apache.spark.sql.execution.{CollectLimitExec, SparkPlan}
import org.apache.spark.sql.execution.exchange.ENSURE_REQUIREMENTS
import org.apache.spark.sql.serac.SeracExchangeExec

/**
 * The LIMIT or OFFSET at the end of a query, over native rows that each task has limited. It stays
 * of Spark's class, which asks for ever more partitions until it has enough rows, and which Spark
 * Connect looks for.
 */
final class SeracCollectLimitExec(rowLimit: Int, input: SparkPlan, skipped: Int)
    extends CollectLimitExec(rowLimit, input, skipped) {

  override def nodeName: String = "SeracCollectLimit"

  /** For a reader that wants an RDD. Made now, since a node takes the active session. */
  @transient private val inOneTask = SeracLimitExec(
    limit,
    offset,
    SeracExchangeExec(
      SinglePartition,
      SeracExec.behindRows(child).getOrElse(child),
      ENSURE_REQUIREMENTS,
      None))(new Original(this))

  override protected def doExecute(): RDD[InternalRow] = inOneTask.execute()

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    new SeracCollectLimitExec(limit, newChild, offset)
}
