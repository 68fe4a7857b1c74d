package io.serac.spark.planner

import scala.collection.compat._

import org.apache.spark.sql.catalyst.expressions.{Alias, ExprId, Expression}
import org.apache.spark.sql.catalyst.plans.QueryPlan
import org.apache.spark.sql.catalyst.plans.logical.{Aggregate, Join, Sort}
import org.apache.spark.sql.catalyst.plans.physical._
import org.apache.spark.sql.catalyst.trees.{TreeNode, TreeNodeTag}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec
import org.apache.spark.sql.execution.exchange.{Exchange, REPARTITION_BY_NUM, ShuffleExchangeExec}
import org.apache.spark.sql.execution.joins.BaseJoinExec
import org.apache.spark.sql.serac.Version

import io.serac.spark.nodes.Streams

/**
 * What the operators above a node need of it, besides the right rows. [[beneath]] derives this from
 * the root down, for logical and physical plans alike, and every rewrite reads it.
 *
 * @param partitions
 *   stock's partitions, as a sample or a stream needs
 * @param order
 *   stock's order within each partition, as `rand(42)` needs
 * @param firstRows
 *   stock's kind of join and its build side, so that a LIMIT stops before the same failing rows
 * @param file
 *   Spark's own readers, which tell `input_file_name()` its answer through the thread
 * @param state
 *   Spark's own merging of what a state store held with what it is to hold
 * @param sameRows
 *   the very same rows from a task that runs again, since its shuffle deals them out in turn or
 *   compares their checksum
 * @param settled
 *   one order each time that a task runs, whichever it is, for the values that its reader draws
 * @param shuffled
 *   the columns whose values go through a shuffle, here or further up
 * @param placing
 *   the columns whose values decide which reducer a row goes to, here or further up
 * @param blocks
 *   the engine's blocks, for a native join that reads this broadcast
 */
private[spark] final case class Requirements(
    partitions: Boolean = false,
    order: Boolean = false,
    firstRows: Boolean = false,
    file: Boolean = false,
    state: Boolean = false,
    sameRows: Boolean = false,
    settled: Boolean = false,
    shuffled: Set[ExprId] = Set.empty,
    placing: Set[ExprId] = Set.empty,
    blocks: Boolean = false) {
  import Requirements._

  /** What is needed of a node's inputs, if this is what is needed of the node. */
  def beneath(node: QueryPlan[_]): Requirements = {
    val passed = node match {
      case shuffle: ShuffleExchangeExec =>
        def tracked(columns: => Set[ExprId]) =
          if (node.deterministic) Set.empty[ExprId] else columns
        Requirements(
          partitions,
          order && !shuffle.outputPartitioning.isInstanceOf[RangePartitioning],
          sameRows = needsSameRows(shuffle),
          shuffled = tracked(shuffle.output.map(_.exprId).toSet),
          placing = tracked(placing ++ placedBy(shuffle))
        )
      case sort: Sort if sort.global => copy(order = false)
      case _ if isOneRow(node) => Requirements(state = state, sameRows = sameRows)
      case _ => copy(blocks = false)
    }
    val (keys, sent) = (definitions(node, passed.placing), definitions(node, passed.shuffled))
    // A task that runs again draws the same values, so it must meet its rows in the same order.
    val repeats = (if (passed.sameRows) RowPlacement.nondeterministic(node) else keys)
      .exists(RowPlacement.isRandom) || sent.exists(RowPlacement.isUnique)
    passed.copy(
      partitions = passed.partitions || RowPlacement.mattersTo(node),
      order = passed.order || RowPlacement.isRepeatable(node),
      settled = repeats,
      shuffled = passed.shuffled ++ sent.flatMap(_.references.map(_.exprId)),
      firstRows = passed.firstRows && EarlyStop.passesThrough(node) ||
        EarlyStop.dependsOnOrder(node),
      file = passed.file || RowPlacement.asksForFile(node),
      state = passed.state || node.isInstanceOf[Version.StatefulOperator],
      placing = passed.placing ++ keys.flatMap(_.references.map(_.exprId))
    )
  }

  /** Why a node of which this is needed must stay Spark's, if it must. */
  def whyStock(node: QueryPlan[_]): Option[String] =
    if (file) Some(ForFile)
    else if (order && reorders(node)) Some(ForOrder)
    else Option.when(servesState(node))(ForState)

  private def servesState(node: QueryPlan[_]): Boolean = node match {
    case _: Version.StatefulOperator => true
    case aggregate: BaseAggregateExec =>
      state && aggregate.isStreaming && Streams.hasStateBeneath(aggregate)
    case _ => false
  }
}

private[spark] object Requirements {
  val Nothing: Requirements = Requirements()

  val ForFile: String = "an operator above asks which file a row is from"
  private val ForOrder = "a sample or a random or positional function above needs Spark's row order"
  private val ForState = "it keeps a stream's state"

  /** A stage is converted without its readers, so their needs must be left on its nodes. */
  private val Attached = TreeNodeTag[Requirements]("serac.requirements")

  def of(node: TreeNode[_]): Requirements = node.getTagValue(Attached).getOrElse(Nothing)

  def whyStock(node: QueryPlan[_]): Option[String] = of(node).whyStock(node)

  def attach(node: TreeNode[_], needed: Requirements): Unit =
    if (needed != of(node)) node.setTagValue(Attached, needed)

  /** Attaches to every node of a plan what follows from the needs of its root. */
  def derive(plan: SparkPlan): Unit = {
    val needed = of(plan).beneath(plan)
    plan.children.foreach { child =>
      attach(child, needed)
      derive(child)
    }
  }

  /** Whether a shuffle would lose or repeat rows, or fail, if a task's second run had others. */
  def needsSameRows(shuffle: ShuffleExchangeExec): Boolean =
    shuffle.outputPartitioning.isInstanceOf[RoundRobinPartitioning] ||
      Version.checksumsShuffles(shuffle.conf)

  /** Whether Spark looks for its own class at the root of a converted plan, as for a broadcast. */
  def keepsRoot(root: SparkPlan): Boolean = root match {
    case _: Exchange if root.conf.adaptiveExecutionEnabled => true
    case _ => root.supportsColumnar || root.outputPartitioning.isInstanceOf[BroadcastPartitioning]
  }

  private def placedBy(shuffle: ShuffleExchangeExec): Set[ExprId] =
    (shuffle.outputPartitioning match {
      case keys: Expression => keys.references.toSeq
      case _: RoundRobinPartitioning => shuffle.output // by which the rows are sorted
      case _ => Nil
    }).map(_.exprId).toSet

  private def definitions(node: QueryPlan[_], columns: Set[ExprId]): Seq[Expression] =
    if (columns.isEmpty) Nil
    else node.expressions.collect { case alias: Alias if columns(alias.exprId) => alias }

  /** A native shuffle has other sizes than Spark's, so it would be coalesced in another way. */
  private def reorders(node: QueryPlan[_]): Boolean = node match {
    case ShuffleExchangeExec(SinglePartition, _, _, _) => false
    case ShuffleExchangeExec(_: HashPartitioning, _, REPARTITION_BY_NUM, _) => false
    case _: ShuffleExchangeExec | _: BaseJoinExec | _: Join => true
    case _: BaseAggregateExec => !isOneRow(node)
    case _ => false
  }

  private def isOneRow(node: QueryPlan[_]): Boolean = node match {
    case aggregate: BaseAggregateExec => aggregate.groupingExpressions.isEmpty
    case aggregate: Aggregate => aggregate.groupingExpressions.isEmpty
    case _ => false
  }
}
