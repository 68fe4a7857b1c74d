package io.serac.spark.rules

import scala.util.control.NonFatal

import org.apache.spark.sql.catalyst.expressions.{
  Attribute, BindReferences, Expression, IsNotNull, PredicateHelper, SortOrder
}
import org.apache.spark.sql.catalyst.plans.physical.{SinglePartition, UnknownPartitioning}
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.{AQEShuffleReadExec, ShuffleQueryStageExec}
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec
import org.apache.spark.sql.execution.exchange._
import org.apache.spark.sql.execution.joins.{BroadcastHashJoinExec, ShuffledHashJoinExec}
import org.apache.spark.sql.execution.window.{WindowExec, WindowGroupLimitExec}
import org.apache.spark.sql.serac.{SeracBroadcastExchangeExec, SeracExchangeExec}
import org.apache.spark.sql.types.DataType

import io.serac.spark.InvalidSettingException
import io.serac.spark.expressions.{ExpressionSerializer, Types, Unsupported}
import io.serac.spark.nodes._

/** The native form of each of Spark's operators. */
private object Operators extends PredicateHelper {

  /** Converts one node, leaving its children as they are, or says why not. */
  def convert(plan: SparkPlan): Either[String, SparkPlan] =
    try {
      val native = nativeForm(plan)
      check(native, plan.children)
      Switches.whyOff(plan.conf, plan.nodeName, native.nodeName).toLeft(native)
    } catch {
      case unsupported: Unsupported => Left(unsupported.reason)
      case invalid: InvalidSettingException => throw invalid
      case NonFatal(failure) => Left(s"planning it failed: $failure")
    }

  def whyNot(plan: SparkPlan): Option[String] = convert(plan).left.toOption

  /** Binds to column numbers and drops names, after which equal expressions compute the same. */
  def bind(expressions: Seq[Expression], input: Seq[Attribute]): Seq[Expression] =
    BindReferences.bindReferences(expressions.map(trimAliases), input)

  private def nativeForm(plan: SparkPlan): SparkPlan = {
    val original = new Original(plan)
    plan match {
      case FilterExec(condition, child) =>
        // Spark tests a column for null before any condition that uses it, wherever that is written.
        val (nullTests, others) = splitConjunctivePredicates(condition).partition {
          case IsNotNull(_: Attribute) => true
          case _ => false
        }
        SeracFilterExec(bind(nullTests ++ others, child.output), child)(original)
      case ProjectExec(results, child) =>
        SeracProjectExec(bind(results, child.output), child)(original)
      case sort: SortExec => sorted(sort, None)
      case top: TakeOrderedAndProjectExec => topK(top)
      case LocalLimitExec(limit, child) => SeracLimitExec(limit, 0, child)(original)
      case GlobalLimitExec(limit, child, offset) => SeracLimitExec(limit, offset, child)(original)
      case UnionExec(children) =>
        SeracUnionExec(
          !plan.outputPartitioning.isInstanceOf[UnknownPartitioning],
          children)(original)
      case CoalesceExec(1, child) if ignoresPartitions(child) => SeracGatherExec(child)(original)
      case aggregate: BaseAggregateExec => Aggregates.convert(aggregate)
      case _: WindowExec | _: WindowGroupLimitExec => Windows.convert(plan)
      case join: BroadcastHashJoinExec => Joins.convert(join)
      case join: ShuffledHashJoinExec => Joins.convert(join)
      case ShuffleExchangeExec(partitioning, child, origin, advisorySize) =>
        SeracExchangeExec(partitioning, child, origin, advisorySize)
      case BroadcastExchangeExec(mode, child) => SeracBroadcastExchangeExec(mode, child)
      case _ => throw new Unsupported("the operator is not native")
    }
  }

  def sorted(sort: SortExec, limit: Option[Int]): SparkPlan = {
    val keys = bind(sort.sortOrder.map(_.child), sort.child.output)
    val order = sort.sortOrder.lazyZip(keys).map(Partitionings.reordered)
    SeracSortExec(order, limit, sort.child)(new Original(sort))
  }

  private def topK(top: TakeOrderedAndProjectExec): SparkPlan = {
    def best(input: SparkPlan) = sorted(SortExec(top.sortOrder, false, input), Some(top.limit))
    val candidates =
      if (top.child.outputPartitioning.numPartitions == 1) top.child
      else SeracExchangeExec(SinglePartition, best(top.child), ENSURE_REQUIREMENTS, None)
    val winners = best(candidates)
    val kept =
      if (top.offset == 0) winners else nativeForm(GlobalLimitExec(-1, winners, top.offset))
    SeracProjectExec(bind(top.projectList, kept.output), kept)(new Original(top))
  }

  private def ignoresPartitions(plan: SparkPlan): Boolean = plan match {
    case _: SeracFilterExec | _: SeracProjectExec | _: SeracHashAggregateExec =>
      plan.children.forall(ignoresPartitions)
    case _: SeracScanExec | _: AQEShuffleReadExec | _: ShuffleQueryStageExec => true
    case _ => false
  }

  /** Throws unless the engine has every type and expression of the new nodes above `inputs`. */
  private def check(native: SparkPlan, inputs: Seq[SparkPlan]): Unit = {
    val serializer = new ExpressionSerializer(native.conf, resolveSubqueries = false)
    def checkType(dataType: DataType): Unit = Types.toProto(dataType): Unit
    def checkNode(node: SparkPlan): Unit = {
      node.output.foreach(column => checkType(column.dataType))
      if (!inputs.exists(_ eq node)) {
        evaluated(node).foreach(serializer(_, node.children.head.output))
        node.children.foreach(checkNode)
      }
    }
    checkNode(native)
  }

  private def evaluated(node: SparkPlan): Seq[Expression] = node match {
    case exchange: SeracExchangeExec => Partitionings.keys(exchange.outputPartitioning)
    case _: SeracScanExec => Nil
    case _ =>
      node.expressions.flatMap {
        case measure: Measure => measure.children
        case key: SortOrder => Seq(key.child)
        case other => Seq(other)
      }
  }
}
