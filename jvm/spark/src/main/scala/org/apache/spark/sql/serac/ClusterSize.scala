package org.apache.spark.sql.serac

import org.apache.spark.SparkContext
import org.apache.spark.internal.config
import org.apache.spark.util.Utils

/**
 * What the cluster may become while a query runs. Dynamic allocation adds executors only for tasks
 * that wait, so work that is cut to fit the present ones would keep it from growing.
 */
object ClusterSize {

  /** As many tasks as Spark and Iceberg aim at. Past that, only cores that exist are counted. */
  private val MostExpectedCores = 200L

  def cores(spark: SparkContext): Int = math.max(spark.defaultParallelism, expectedCores(spark))

  /** A local scheduler logs a warning each time that it is asked for its executors. */
  def executors(spark: SparkContext): Int =
    if (spark.isLocal) 1
    else Seq(spark.getExecutorIds().size, expectedCores(spark) / coresEach(spark), 1).max

  /** Whether other processes start as executors before any job asks for them. */
  def startsExecutors(spark: SparkContext): Boolean =
    !spark.isLocal &&
      (!Utils.isDynamicAllocationEnabled(spark.conf) ||
        Utils.getDynamicAllocationInitialExecutors(spark.conf) > 0)

  private def expectedCores(spark: SparkContext): Int = {
    val conf = spark.conf
    val executors =
      if (Utils.isDynamicAllocationEnabled(conf)) conf.get(config.DYN_ALLOCATION_MAX_EXECUTORS)
      else if (spark.isLocal) 0
      else conf.get(config.EXECUTOR_INSTANCES).getOrElse(0)
    val limit = conf.get(config.CORES_MAX).fold(MostExpectedCores)(MostExpectedCores.min(_))
    math.min(executors.toLong * coresEach(spark), limit).toInt
  }

  /** Where no setting says, an executor takes all the cores of its machine. */
  private def coresEach(spark: SparkContext): Int =
    if (spark.isLocal || spark.conf.contains(config.EXECUTOR_CORES)) {
      spark.conf.get(config.EXECUTOR_CORES)
    } else math.max(spark.defaultParallelism / math.max(spark.getExecutorIds().size, 1), 1)
}
