package io.serac.spark.planner.convert

import scala.collection.compat._

import org.apache.spark.sql.catalyst.expressions.{
  Alias, Attribute, CreateNamedStruct, NamedExpression
}
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec
import org.apache.spark.sql.execution.aggregate.HashAggregateExec
import org.apache.spark.sql.execution.datasources.WriteFilesExec
import org.apache.spark.sql.execution.datasources.v2.V2TableWriteExec
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec
import org.apache.spark.sql.execution.joins.ShuffledHashJoinExec

import io.serac.spark.{Settings, When}
import io.serac.spark.nodes._
import io.serac.spark.planner.{Availability, Requirements}
import io.serac.spark.planner.adapt.{MergeJoins, RemoveMarkers}
import io.serac.spark.planner.explain.{Fallbacks, Notes}

/**
 * Replaces Spark's operators by native ones. It runs last, on each stage (or on a whole plan that
 * is not adaptive), so that Spark's own rules only ever see nodes that they know.
 *
 * An operator is converted if one of its inputs is native, or if [[JvmInput]] finds it worth taking
 * the JVM's rows. A native operator returns batches, so it is put under a ColumnarToRowExec, which
 * a native parent takes off again.
 */
object ConvertStage extends ColumnarRule {

  override val preColumnarTransitions: Rule[SparkPlan] = new Rule[SparkPlan] {
    private val fileScans = new FileScans(isAdaptive = false)

    override def apply(plan: SparkPlan): SparkPlan = fileScans(RemoveMarkers(plan))
  }

  override val postColumnarTransitions: Rule[SparkPlan] = new Rule[SparkPlan] {
    override def apply(plan: SparkPlan): SparkPlan = {
      val converted =
        Notes.onStage(BatchInputs.handOver(plan, SeracResultExec.atRoot(convertAll(plan))))
      if (Settings.isOn(plan.conf)) RowsAsColumnsExec.atRoot(converted) else converted
    }
  }

  private[planner] def convertAll(plan: SparkPlan): SparkPlan = MergeJoins.restore {
    if (!isWanted(plan) || JvmInput.isContinuous(plan)) plan
    else {
      val converted = Availability.attempt {
        WidenedStreams.whyNot(plan).toLeft(()).flatMap { _ =>
          val prepared = Draws.separate(plan)
          deriveRequirements(prepared)
          StageCheck(plan, PruningBroadcasts.share(convertRoot(prepared)))
        }
      }
      converted.fold(declined(plan, _), identity)
    }
  }

  /** Leaves on a plan's nodes what their conversion must know about the nodes above them. */
  private[planner] def deriveRequirements(plan: SparkPlan): Unit =
    if (JvmInput.reachesEngine(plan)) {
      Requirements.derive(plan)
      JvmInput.markStreamFeeders(plan)
      Observations.markLimited(plan)
      plan.foreach {
        case join @ Joins.Broadcasting(build: BroadcastExchangeExec, probe) =>
          val mayBeNative = JvmInput.isWorthwhile(join) || JvmInput.reachesEngine(probe) ||
            probe.collectLeaves().forall(JvmInput.isGenerated)
          val isAccepted =
            mayBeNative && Requirements.whyStock(join).isEmpty && Operators.whyNot(join).isEmpty
          Requirements.attach(build, Requirements.of(build).copy(blocks = isAccepted))
        case _ =>
      }
    }

  private def isWanted(plan: SparkPlan): Boolean =
    JvmInput.reachesEngine(plan) || plan.exists(Requirements.of(_).blocks)

  /** A native write asks an adaptive plan for columns, which must not be made from native ones. */
  private def convertRoot(root: SparkPlan): SparkPlan = root match {
    case RowToColumnarExec(rows) =>
      nativeInput(convert(rows)) match {
        case native: SeracExec => native
        case read if isNative(read) =>
          Operators.convert(ProjectExec(read.output, read)).getOrElse(RowToColumnarExec(read))
        case other => RowToColumnarExec(other)
      }
    case _ => forJvm(convert(root))
  }

  private def convert(plan: SparkPlan): SparkPlan = plan match {
    case scan: SeracScanExec =>
      scan.keyFilters.map(_.source).collect { case side: SeracInlineBroadcastExec => convert(side) }
      scan
    case _: SeracExec => plan
    case inline: SeracInlineBroadcastExec =>
      inline.withNewChildren(Seq(inline.side.convertOnce {
        MergeJoins.restore(nativeInput(convertInput(inline.child)))
      }))
    case side: SeracTaskBroadcastExec => side.mapChildren(rows => nativeInput(convertInput(rows)))
    case _ if plan.children.isEmpty => convertLeaf(plan)
    case _ =>
      val inputs = plan.children.map(convertInput)
      val stock = plan.withNewChildren(inputs)
      def staying = plan.withNewChildren(plan.children.lazyZip(inputs).map { (before, after) =>
        if (after.eq(before) || !isWanted(before)) before
        else keepingReasons(before, forJvm(PendingColumns.leaveToSpark(plan, after)))
      })
      if (plan.isInstanceOf[ColumnarToRowTransition]) stock
      else if (!isCandidate(stock)) staying
      else {
        val over = JsonPruning(stock.withNewChildren(inputs.map(nativeInput)))
        attempt(over).flatMap(requireNativeBuild(over, _)).fold(
          declined(staying, _),
          adopt(_, stock))
      }
  }

  private def convertInput(input: SparkPlan): SparkPlan = {
    val converted = convert(input)
    SettledOrder.sortOf(Requirements.of(input), converted).fold(converted) { sort =>
      val native = attempt(sort.withNewChildren(Seq(nativeInput(converted))))
      native.fold(declined(sort, _), adopt(_, sort))
    }
  }

  /** A leaf that reads no file is converted on trial, and put back unless its reader is native. */
  private def convertLeaf(leaf: SparkPlan): SparkPlan =
    if (JvmInput.isGenerated(leaf)) attempt(leaf).fold(_ => leaf, adopt(_, leaf))
    else if (BatchInputs.isHandedOver(leaf)) BatchInputs.convert(leaf).fold(leaf)(adopt(_, leaf))
    else {
      LateScans.convert(leaf).orElse(Caches.verdict(leaf).flatMap(_.toOption))
        .fold(ColumnInputs.convert(leaf)) { scan =>
          Requirements.whyStock(leaf).fold(adopt(scan, leaf))(declined(leaf, _))
        }
    }

  private def attempt(plan: SparkPlan): Either[String, SparkPlan] =
    Requirements.whyStock(plan).toLeft(()).flatMap(_ =>
      Availability.attempt(Operators.convert(plan)))

  private def declined(plan: SparkPlan, reason: String): SparkPlan = {
    if (plan.getTagValue(Fallbacks.Reason).isEmpty) plan.setTagValue(Fallbacks.Reason, reason)
    plan
  }

  /** Spark keeps a child that equals its replacement, so that child needs the reasons too. */
  private def keepingReasons(before: SparkPlan, after: SparkPlan): SparkPlan = {
    if (!after.eq(before) && after == before) {
      after.getTagValue(Fallbacks.Reason).foreach(declined(before, _))
      before.children.lazyZip(after.children).foreach(keepingReasons)
    }
    after
  }

  /** A converted plan as a reader in the JVM wants it. */
  private def forJvm(plan: SparkPlan): SparkPlan =
    if (JvmInput.mode(plan.conf) == When.Always) plan else HostOnly.release(plan)

  private def isCandidate(plan: SparkPlan): Boolean = plan match {
    case _: RowToColumnarTransition => false
    case _: V2TableWriteExec => JvmInput.isWorthwhile(plan)
    case write: WriteFilesExec if !FileWrites.isParquet(write) => false
    case aggregate: HashAggregateExec if ColumnInputs.isTooLight(aggregate) => false
    case _: CollectTailExec => false // it only hands over rows
    // Spark evaluates a filter that has only its own functions for no more rows than it needs.
    case CollectLimitExec(_, rows, _) => isNative(rows) && forJvm(rows).eq(rows)
    case _: AQEShuffleReadExec | _: SeracStageBroadcastExec | _: NativeExchange => false
    case ProjectExec(Seq(MergedSubqueries()), _) => false
    case _: ShuffledHashJoinExec => JvmInput.reachesEngine(plan)
    case Joins.Broadcasting(_: JoblessBroadcast, _) => true // may be too large for Spark's
    case Joins.Broadcasting(_, probe) => isNative(probe) || JvmInput.isWorthwhile(plan)
    case _ =>
      plan.children.exists(isNative) || JvmInput.isWorthwhile(plan) ||
      Requirements.of(plan).blocks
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
      case Joins.Broadcasting(_: JoblessBroadcast, _) => Right(native)
      case Joins.Broadcasting(build, _) if NativeExchange.behind(build).isEmpty =>
        Left("its broadcast side is not native")
      case _ => Right(native)
    }

  private def adopt(native: SparkPlan, stock: SparkPlan): SparkPlan = {
    native.copyTagsFrom(stock)
    native.unsetTagValue(Fallbacks.Reason)
    if (native.supportsColumnar && !stock.supportsColumnar) ColumnarToRowExec(native) else native
  }
}
