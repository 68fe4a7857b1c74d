package org.apache.spark.shuffle.serac

import org.apache.spark.{MapOutputTrackerMaster, SparkContext}
import org.apache.spark.shuffle.IndexShuffleBlockResolver

/** What tests need of a driver's private state. */
object Drivers {
  def deliverEvents(context: SparkContext): Unit = context.listenerBus.waitUntilEmpty()

  def executors(context: SparkContext): Seq[String] = context.getExecutorIds()

  /** As if the executors that ran these map tasks of a shuffle were gone. */
  def loseOutputs(context: SparkContext, shuffle: Int)(lost: Int => Boolean): Unit = {
    val tracker = context.env.mapOutputTracker.asInstanceOf[MapOutputTrackerMaster]
    val resolver =
      context.env.shuffleManager.shuffleBlockResolver.asInstanceOf[IndexShuffleBlockResolver]
    for {
      outputs <- tracker.shuffleStatuses.get(shuffle)
      (status, index) <- outputs.mapStatuses.toList.zipWithIndex if status != null && lost(index)
    } {
      resolver.removeDataByMap(shuffle, status.mapId)
      tracker.unregisterMapOutput(shuffle, index, status.location)
    }
  }

  /** As Spark may once a query has ended. */
  def cleanUpShuffles(context: SparkContext): Unit =
    context.env.mapOutputTracker.asInstanceOf[MapOutputTrackerMaster].shuffleStatuses.keys.toList
      .foreach(context.cleaner.get.doCleanupShuffle(_, blocking = true))

  /** What each map task of a shuffle last reported as the checksum of its rows. */
  def checksums(context: SparkContext, shuffle: Int): Seq[Long] =
    context.env.mapOutputTracker.asInstanceOf[MapOutputTrackerMaster]
      .shuffleStatuses(shuffle).mapStatuses.toList.map(_.checksumValue)

  def localFiles(context: SparkContext): Int =
    context.env.blockManager.diskBlockManager.getAllFiles().size

  /** What tasks and shared objects have booked in this process. */
  def bookedBytes(context: SparkContext): Long =
    context.env.memoryManager.executionMemoryUsed + context.env.memoryManager.storageMemoryUsed
}
