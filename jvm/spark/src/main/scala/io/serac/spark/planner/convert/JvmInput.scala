package io.serac.spark.planner.convert

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.logical.{Join, LogicalPlan}
import org.apache.spark.sql.catalyst.plans.physical.SinglePartition
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.LogicalQueryStage
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec
import org.apache.spark.sql.execution.command.DataWritingCommandExec
import org.apache.spark.sql.execution.datasources.{
  HadoopFsRelation, LogicalRelation, WriteFilesExec
}
import org.apache.spark.sql.execution.datasources.v2._
import org.apache.spark.sql.execution.exchange.{BroadcastExchangeExec, ShuffleExchangeExec}
import org.apache.spark.sql.execution.joins.BaseJoinExec
import org.apache.spark.sql.execution.window.{WindowExec, WindowGroupLimitExec}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.serac.Version

import io.serac.spark.{Settings, When}
import io.serac.spark.expressions.Functions
import io.serac.spark.nodes.{NativeExchange, SeracExec, SeracShuffleScanExec, Streams}
import io.serac.spark.planner.{Availability, Plans, Requirements}
import io.serac.spark.source.files.NativeFormat

/** Decides where rows that the JVM made cross into the engine: `spark.serac.jvmInput`. */
private[planner] object JvmInput {
  private val FeedsEngine = TreeNodeTag[Boolean]("serac.feedsEngine")

  def mode(conf: SQLConf): When =
    if (Settings.isOn(conf)) Settings.JvmInput(conf) else When.Never

  /** Whether to convert an operator even if all its input comes from the JVM. */
  def isWorthwhile(plan: SparkPlan): Boolean = (plan, mode(plan.conf)) match {
    case (write: V2TableWriteExec, when) =>
      Settings.isOn(plan.conf) && Writes.isIceberg(write) &&
      (when != When.Never || reachesEngine(Writes.source(write)))
    case (write: WriteFilesExec, when) => when != When.Never && FileWrites.isParquet(write)
    case _ if ColumnInputs.isOffered(plan) => true
    case (_, When.Auto) => gains(plan)
    case (_, When.Always) => computes(plan)
    case (_, When.Never) => false
  }

  /**
   * Crossing costs about what writing the row out does. So it pays where Spark would store, hash,
   * send or write the row anyway, and not where the row would stay in the variables of generated
   * code, unless it is parsed there.
   */
  private def gains(plan: SparkPlan): Boolean = plan match {
    case _ if plan.getTagValue(FeedsEngine).isDefined => true
    case _: ProjectExec | _: FilterExec | _: GenerateExec =>
      plan.expressions.exists(_.exists(isCostly))
    case Joins.Broadcasting(_, _) => false
    case aggregate: BaseAggregateExec => aggregate.groupingExpressions.nonEmpty
    case shuffle: ShuffleExchangeExec => shuffle.outputPartitioning != SinglePartition
    case _: SortExec | _: BaseJoinExec => true
    case _: WindowExec | _: WindowGroupLimitExec => true
    case _ => false
  }

  def isCostly(e: Expression): Boolean = e match {
    case _: JsonToStructs | _: GetJsonObject | _: JsonTuple | _: CsvToStructs | _: RLike |
        _: RegExpExtractBase | _: RegExpReplace =>
      Functions.isNative(e)
    case _ => false
  }

  /**
   * Where a stream's rows will cross anyway, has them do so before the stateless operators beneath.
   * A projection that only drops columns of the source is left to narrow the crossing.
   */
  def markStreamFeeders(plan: SparkPlan): Unit = {
    def mark(node: SparkPlan): Unit = node match {
      case ProjectExec(results, _: LeafExecNode) if results.forall(_.isInstanceOf[Attribute]) =>
      case _: ProjectExec | _: FilterExec | _: GenerateExec | _: ExpandExec | _: UnionExec |
          _: Version.Watermark | Joins.Broadcasting(_, _) if Streams.includes(node) =>
        node.setTagValue(FeedsEngine, true)
        node.children.foreach(mark)
      case _ =>
    }
    plan.foreach(reader =>
      if (reader.children.exists(Streams.includes) && isWorthwhile(reader))
        reader.children.foreach(mark))
  }

  /** A broadcast is converted for its join's sake, not its own. */
  private def computes(plan: SparkPlan): Boolean = plan match {
    case _: V2CommandExec | _: DataWritingCommandExec => false
    case _: BroadcastExchangeExec => false
    case _ => plan.children.nonEmpty || isGenerated(plan)
  }

  /** Whether a leaf's rows come from no file, so that the engine can make them itself. */
  def isGenerated(leaf: SparkPlan): Boolean = leaf match {
    case _: LocalTableScanExec => !Version.readsStream(leaf)
    case _ => leaf.isInstanceOf[RangeExec] || Version.isConstant(leaf) || isQueryResult(leaf)
  }

  /** Whether a leaf returns the rows of other queries, which the engine runs or has run. */
  private def isQueryResult(leaf: SparkPlan): Boolean =
    Settings.isOn(leaf.conf) &&
      (SeracShuffleScanExec.blocksOf(leaf).isDefined ||
        Version.isRecursion(leaf) && leaf.innerChildren.exists {
          case step: LogicalPlan => readsNativeData(step)
          case _ => false
        })

  /** Whether a plan handles each row as it arrives, and so must not wait for a batch to fill. */
  def isContinuous(plan: SparkPlan): Boolean = plan.exists(node =>
    node.isInstanceOf[ContinuousScanExec] || Version.isRealTime(node))

  /** Whether any part of a plan is native already, or is worth converting. */
  def reachesEngine(plan: SparkPlan): Boolean = Plans.contains(plan) {
    case _: SeracExec | _: NativeExchange => true
    case node => Plans.isNativeScan(node) || BatchInputs.isHandedOver(node) || isWorthwhile(node) ||
      isQueryResult(node)
  }

  /** Whether a join should be planned for the engine. */
  def wants(join: Join, conf: SQLConf): Boolean =
    Settings.isOn(conf) && Requirements.whyStock(join).isEmpty &&
      (readsNativeData(join) || (mode(conf) != When.Never && Availability.whyNot.isEmpty))

  private def readsNativeData(plan: LogicalPlan): Boolean = plan.exists {
    case relation: DataSourceV2ScanRelation => ScanStrategy.isNative(relation)
    case leaf: LogicalRelation =>
      Some(leaf.relation).collect { case files: HadoopFsRelation => files.fileFormat }
        .exists(NativeFormat.of(_).isDefined)
    case stage: LogicalQueryStage => Plans.hasNativeScan(stage.physicalPlan)
    case _ => false
  }
}
