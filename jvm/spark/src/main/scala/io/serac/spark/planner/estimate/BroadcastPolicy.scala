package io.serac.spark.planner.estimate

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.plans.FullOuter
import org.apache.spark.sql.catalyst.plans.logical.{Join, SHUFFLE_HASH, SHUFFLE_MERGE}
import org.apache.spark.sql.execution.joins.ShuffledHashJoinExec
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.serac.{Budget, ClusterSize}

import io.serac.spark.Settings
import io.serac.spark.planner.convert.{Joins, Merges}

/** How large a thing every executor may be given whole. */
private[planner] final class BroadcastPolicy(session: SparkSession) {
  private val conf = session.sessionState.conf
  private val memoryBytes = Budget.executorBytes(session.sparkContext)
  private lazy val executors = ClusterSize.executors(session.sparkContext)

  /** The most for one key filter's source. */
  val sourceBytes: Long = math.min(Settings.BroadcastBytes(conf), memoryBytes / 8)

  /** The most for the join tables of one plan together. */
  val totalBytes: Long = memoryBytes / 4

  /** The most for one join table. A threshold that the user gave Spark stands. */
  val tableBytes: Long = {
    val thresholds =
      Seq(SQLConf.ADAPTIVE_AUTO_BROADCASTJOIN_THRESHOLD, SQLConf.AUTO_BROADCASTJOIN_THRESHOLD)
    val userChose = thresholds.exists(entry => conf.contains(entry.key))
    val threshold = conf.getConf(SQLConf.ADAPTIVE_AUTO_BROADCASTJOIN_THRESHOLD)
      .getOrElse(conf.autoBroadcastJoinThreshold)
    if (!Settings.LargeBroadcasts(conf) || threshold < 0) -1L
    else if (userChose && !conf.contains(Settings.BroadcastBytes.key))
      math.min(threshold, sourceBytes)
    else sourceBytes
  }

  /** Whether copying `small` to every executor moves less than shuffling `large`, roughly. */
  def pays(small: Size, large: Size): Boolean =
    small.bytes * (executors - 1) <= large.unfilteredRows * large.rowBytes

  /** Whether the join's type and hints let one side be broadcast. */
  def allows(join: ShuffledHashJoinExec, left: Boolean): Boolean = {
    val hints = join.logicalLink.toSeq.flatMap {
      case logical: Join => (logical.hint.leftHint ++ logical.hint.rightHint).flatMap(_.strategy)
      case _ => Nil
    }
    val suitsType =
      if (!Merges.joinsTarget(join)) Joins.canBroadcast(join.joinType, left)
      else !left && (Joins.canBroadcast(join.joinType, left) || join.joinType == FullOuter)
    tableBytes >= 0 && suitsType &&
    !hints.exists(hint => hint == SHUFFLE_MERGE || hint == SHUFFLE_HASH)
  }
}
