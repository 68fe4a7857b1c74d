package org.apache.spark.sql.serac

import java.util.concurrent.{ExecutionException, Future => JavaFuture, TimeoutException, TimeUnit}

import scala.concurrent.{Future, Promise}

import org.apache.spark.TaskContext
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.plans.physical.{
  BroadcastMode, BroadcastPartitioning, Partitioning
}
import org.apache.spark.sql.errors.QueryExecutionErrors
import org.apache.spark.sql.execution.{SparkPlan, SQLExecution}
import org.apache.spark.sql.execution.exchange.BroadcastExchangeLike
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.internal.StaticSQLConf
import org.apache.spark.util.ThreadUtils

import io.serac.spark.nodes.{NativeExchange, Partitionings}
import io.serac.spark.stage.{BlockSet, BroadcastBlocks, NodeMetrics}

/**
 * Broadcasts the engine's blocks. Spark's own relation, which a JVM join or dynamic partition
 * pruning needs, is built from them only on demand.
 */
case class SeracBroadcastExchangeExec(mode: BroadcastMode, child: SparkPlan)
    extends BroadcastExchangeLike
    with NativeExchange {

  override lazy val metrics: Map[String, SQLMetric] = NodeMetrics.create(sparkContext)

  override def outputPartitioning: Partitioning = BroadcastPartitioning(mode)

  override protected def doCanonicalize(): SparkPlan =
    SeracBroadcastExchangeExec(mode.canonicalized, child.canonicalized)

  @transient private lazy val completion = Promise[Broadcast[Any]]()

  @transient override lazy val relationFuture: JavaFuture[Broadcast[Any]] =
    SQLExecution.withThreadLocalCaptured(session, SeracBroadcastExchangeExec.threads) {
      try {
        val relation = broadcastRows()
        completion.success(relation)
        relation
      } catch {
        case failure: Throwable =>
          completion.failure(failure)
          throw failure
      }
    }

  @transient override lazy val completionFuture: Future[Broadcast[Any]] = {
    doPrepare()
    completion.future
  }

  private def broadcastRows(): Broadcast[Any] = {
    sparkContext.addJobTag(jobTag)
    sparkContext.setInterruptOnCancel(true)
    val rows = encodedRows(_ => Partitionings.single)
    val collected =
      sparkContext.runJob(rows, SeracBroadcastExchangeExec.BlocksOfTask, rows.partitions.indices)
    val (bytes, limit) = (runtimeStatistics.sizeInBytes.toLong, Version.maxBroadcastBytes(conf))
    if (bytes >= limit) {
      throw QueryExecutionErrors.cannotBroadcastTableOverMaxTableBytesError(limit, bytes)
    }
    sparkContext.broadcast[Any](collected.flatten)
  }

  override protected def doPrepare(): Unit = relationFuture: Unit

  /** No lazy value may wait for this: it would hold the lock that the broadcast's thread needs. */
  private def awaitRelation(): Broadcast[Any] =
    try relationFuture.get(conf.broadcastTimeout, TimeUnit.SECONDS)
    catch {
      case failure: ExecutionException => throw failure.getCause
      case timeout: TimeoutException =>
        sparkContext.cancelJobsWithTag(jobTag)
        relationFuture.cancel(true)
        throw QueryExecutionErrors.executeBroadcastTimeoutError(
          conf.broadcastTimeout,
          Some(timeout))
    }

  @transient private lazy val broadcastBlocks = new BroadcastBlocks(relationFuture.get())

  override def blocks: BlockSet = {
    awaitRelation()
    broadcastBlocks
  }

  @transient private lazy val sparkRelation: Broadcast[Any] =
    Internals.broadcastSerialized(
      sparkContext,
      mode.transform(broadcastBlocks.rows(session, output)))

  override protected[sql] def doExecuteBroadcast[T](): Broadcast[T] = {
    awaitRelation()
    sparkRelation.asInstanceOf[Broadcast[T]]
  }

  override protected def doExecute(): RDD[InternalRow] =
    throw QueryExecutionErrors.executeCodePathUnsupportedError(nodeName)

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}

object SeracBroadcastExchangeExec {
  private type Blocks = Iterator[(Int, Array[Byte])]

  /** For a lambda, Spark would parse class files in every job, which outlasts a small broadcast. */
  private object BlocksOfTask
      extends ((TaskContext, Blocks) => Array[Array[Byte]])
      with Serializable {
    override def apply(task: TaskContext, blocks: Blocks): Array[Array[Byte]] =
      blocks.map(_._2).toArray
  }

  private val threads = ThreadUtils.newDaemonCachedThreadPool(
    "serac-broadcast",
    StaticSQLConf.BROADCAST_EXCHANGE_MAX_THREAD_THRESHOLD.defaultValue.get
  )
}
