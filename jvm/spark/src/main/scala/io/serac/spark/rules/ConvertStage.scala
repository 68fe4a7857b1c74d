package io.serac.spark.rules

import org.apache.spark.sql.catalyst.expressions.{
  Alias, Attribute, CreateNamedStruct, NamedExpression
}
import org.apache.spark.sql.catalyst.optimizer.BuildLeft
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec
import org.apache.spark.sql.execution.command.DataWritingCommandExec
import org.apache.spark.sql.execution.datasources.v2.V2CommandExec
import org.apache.spark.sql.execution.exchange.{BroadcastExchangeExec, Exchange}
import org.apache.spark.sql.execution.joins.{BroadcastHashJoinExec, ShuffledHashJoinExec}

import io.serac.spark.nodes._

/**
 * Replaces Spark's operators by native ones. It runs last, on each stage (or on a whole plan that
 * is not adaptive), so that Spark's own rules only ever see nodes that they know.
 *
 * An operator is converted if one of its inputs is native. A native operator returns batches, so it
 * is put under a ColumnarToRowExec, which a native parent takes off again.
 */
object ConvertStage extends ColumnarRule {

  /** Set on a broadcast of JVM rows that a native join will read. */
  private val ForNativeJoin = TreeNodeTag[Unit]("serac.forNativeJoin")

  override def preColumnarTransitions: Rule[SparkPlan] = RemoveMarkers

  override val postColumnarTransitions: Rule[SparkPlan] = new Rule[SparkPlan] {
    override def apply(plan: SparkPlan): SparkPlan = {
      val converted = convertAll(plan)
      val reasons = Fallbacks.permitted(converted)
      val mayWrap = converted match {
        case _: Exchange => !conf.adaptiveExecutionEnabled
        case _: V2CommandExec | _: DataWritingCommandExec => false
        case _ => !converted.supportsColumnar
      }
      val explains = reasons.nonEmpty && mayWrap && Plans.readsIceberg(converted)
      if (explains) ExplainNotesExec(converted)(reasons, None) else converted
    }
  }

  private[rules] def convertAll(plan: SparkPlan): SparkPlan =
    if (Plans.hasNativeScan(plan) || plan.getTagValue(ForNativeJoin).isDefined) {
      markBroadcasts(plan)
      convert(DeferFailingProjections(plan))
    } else plan

  private[rules] def markBroadcasts(plan: SparkPlan): Unit = plan.foreach {
    case join: BroadcastHashJoinExec =>
      val (build, probe) = sides(join)
      val isJvmOnly = build.isInstanceOf[BroadcastExchangeExec] && !Plans.hasNativeScan(build)
      if (isJvmOnly && Plans.hasNativeScan(probe) && Operators.whyNot(join).isEmpty) {
        build.setTagValue(ForNativeJoin, ())
      }
    case _ =>
  }

  private def sides(join: BroadcastHashJoinExec): (SparkPlan, SparkPlan) =
    if (join.buildSide == BuildLeft) (join.left, join.right) else (join.right, join.left)

  private def convert(plan: SparkPlan): SparkPlan = plan match {
    case scan: SeracScanExec => convertPruning(scan)
    case _ if plan.children.isEmpty || plan.isInstanceOf[SeracExec] => plan
    case _ =>
      val stock = plan.withNewChildren(plan.children.map(convert))
      if (!isCandidate(stock)) stock
      else {
        val over = stock.withNewChildren(stock.children.map(nativeInput))
        Operators.convert(over).flatMap(requireNativeBuild(over, _)) match {
          case Right(native) => adopt(native, stock)
          case Left(reason) =>
            if (stock.getTagValue(Fallbacks.Reason).isEmpty)
              stock.setTagValue(Fallbacks.Reason, reason)
            stock
        }
      }
  }

  private def isCandidate(plan: SparkPlan): Boolean = plan match {
    case _: ColumnarToRowTransition | _: RowToColumnarTransition => false
    case _: CollectLimitExec | _: CollectTailExec => false // they only hand over rows
    case _: AQEShuffleReadExec | _: SeracStageBroadcastExec | _: NativeExchange => false
    case ProjectExec(Seq(MergedSubqueries()), _) => false
    case _: ShuffledHashJoinExec => Plans.hasNativeScan(plan)
    case _ => plan.children.exists(isNative) || plan.getTagValue(ForNativeJoin).isDefined
  }

  /** How Spark packs the one row of several scalar subqueries that it has merged. */
  private object MergedSubqueries {
    def unapply(result: NamedExpression): Boolean = result match {
      case Alias(row: CreateNamedStruct, "mergedValue") =>
        row.valExprs.forall(_.isInstanceOf[Attribute])
      case _ => false
    }
  }

  private def isNative(plan: SparkPlan): Boolean =
    nativeInput(plan).isInstanceOf[SeracExec] || NativeExchange.behind(plan).isDefined

  /** A child as a native parent wants it: native, or else as rows. */
  private def nativeInput(child: SparkPlan): SparkPlan = child match {
    case ColumnarToRowExec(native: SeracExec) => native
    case _: SeracExec => child
    case _ if !child.supportsRowBased => ColumnarToRowExec(child)
    case _ => child
  }

  private def requireNativeBuild(stock: SparkPlan, native: SparkPlan): Either[String, SparkPlan] =
    stock match {
      case join: BroadcastHashJoinExec if NativeExchange.behind(sides(join)._1).isEmpty =>
        Left("its broadcast side is not native")
      case _ => Right(native)
    }

  private def adopt(native: SparkPlan, stock: SparkPlan): SparkPlan = {
    native.copyTagsFrom(stock)
    native.unsetTagValue(Fallbacks.Reason)
    if (native.supportsColumnar && !stock.supportsColumnar) ColumnarToRowExec(native) else native
  }

  /**
   * Outside adaptive execution, Spark puts its own broadcast on top of the already converted
   * subquery that prunes partitions. Converting that too lets it share the join's.
   */
  private def convertPruning(scan: SeracScanExec): SparkPlan = scan.transformExpressions {
    case in @ InSubqueryExec(_, subquery: SubqueryBroadcastExec, _, _, _, _) =>
      subquery.child match {
        case BroadcastExchangeExec(
              mode,
              WholeStageCodegenExec(ColumnarToRowExec(InputAdapter(native: SeracExec)))) =>
          Operators.convert(BroadcastExchangeExec(mode, native))
            .fold(_ => in, broadcast => in.withNewPlan(subquery.copy(child = broadcast)))
        case _ => in
      }
  }
}
