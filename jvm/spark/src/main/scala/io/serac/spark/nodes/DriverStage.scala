package io.serac.spark.nodes

import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.serac.SeracExchangeExec

import io.serac.spark.Settings

/**
 * Decides whether the driver runs a query's last stage by itself, as when it merges partial
 * aggregates or each task's top rows. It then reads one small shuffle, with operators that return
 * no more rows than they are given.
 */
private object DriverStage {
  private val MostBytes = 1 << 20

  /** The driver asks each map task's executor for its blocks. */
  private val MostMapTasks = 64

  /** Runs the shuffle, if it has not run, since its size must be known. */
  def suits(stage: SparkPlan): Boolean =
    Settings.ShortQueries(stage.conf) && stage.outputPartitioning.numPartitions == 1 &&
      NativeExchange.behind(nodes(stage).lastOption.fold(stage)(_.children.head)).exists {
        case shuffle: SeracExchangeExec if shuffle.isDirect && shuffle.numMappers <= MostMapTasks =>
          shuffle.awaitMapTasks()
          shuffle.runtimeStatistics.sizeInBytes <= MostBytes
        case _ => false
      }

  /** The operators from the top down, as far as the driver may run them. */
  def nodes(stage: SparkPlan): Seq[SparkPlan] = stage match {
    case _: SeracFilterExec | _: SeracProjectExec | _: SeracHashAggregateExec | _: SeracSortExec |
        _: SeracLimitExec | SeracCoalesceExec(_, false, _) => stage +: nodes(stage.children.head)
    case _ => Nil
  }
}
