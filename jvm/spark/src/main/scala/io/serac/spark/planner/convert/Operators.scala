package io.serac.spark.planner.convert

import scala.collection.compat._
import scala.collection.mutable
import scala.reflect.ClassTag
import scala.util.control.NonFatal

import org.apache.spark.sql.catalyst.expressions.{
  Attribute, AttributeSeq, BindReferences, Expression, IsNotNull, PredicateHelper, SortOrder
}
import org.apache.spark.sql.catalyst.optimizer.BuildRight
import org.apache.spark.sql.catalyst.plans.physical.{SinglePartition, UnknownPartitioning}
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.{AQEShuffleReadExec, ShuffleQueryStageExec}
import org.apache.spark.sql.execution.aggregate._
import org.apache.spark.sql.execution.datasources.WriteFilesExec
import org.apache.spark.sql.execution.datasources.v2._
import org.apache.spark.sql.execution.exchange._
import org.apache.spark.sql.execution.joins._
import org.apache.spark.sql.execution.python.ArrowEvalPythonExec
import org.apache.spark.sql.execution.window.{WindowExec, WindowGroupLimitExec}
import org.apache.spark.sql.serac.{
  PythonCalls, SeracBroadcastExchangeExec, SeracEventTimeWatermarkExec, SeracExchangeExec, Version
}

import io.serac.spark.InvalidSettingException
import io.serac.spark.expressions.{ExpressionSerializer, Types, Unsupported}
import io.serac.spark.nodes._
import io.serac.spark.planner.Switches
import io.serac.spark.planner.explain.Written

/** The one table of the operators that are native, with the native form of each. */
private[spark] object Operators extends PredicateHelper {

  /** From this mean on, Spark samples with replacement by another method. */
  private val MaxSampleMean = 40

  /** Of a shuffle in the engine. */
  private val MaxPartitions = 1 << 24

  /**
   * A write's advisory size is meant for Spark's shuffle, which takes this many times the bytes.
   */
  private val BlockDensity = 3

  /** What the engine has accepted for a node. EXPLAIN's preview and the stage both convert it. */
  private val Checked = TreeNodeTag[Any]("serac.checked")

  private type Row = (Class[_], SparkPlan => SparkPlan)

  private val table: Seq[Row] = Seq(
    row[FilterExec](filtered),
    row[ProjectExec](projected),
    row[MergeRowsExec](Merges.convert),
    row[ExpandExec](Generators.convert(_)),
    row[GenerateExec](Generators.convert(_)),
    row[HashAggregateExec](a => GroupBeforeExpand.convert(a).getOrElse(Aggregates.convert(a))),
    row[ObjectHashAggregateExec](Aggregates.convert(_)),
    row[SortAggregateExec](Aggregates.convert(_)),
    row[MergingSessionsExec](Sessions.convert(_)),
    row[UpdatingSessionsExec](Sessions.convert(_)),
    row[CollectMetricsExec](Observations.convert),
    row[WindowExec](Windows.convert(_)),
    row[WindowGroupLimitExec](Windows.convert(_)),
    row[BroadcastHashJoinExec](Joins.convert(_)),
    row[ShuffledHashJoinExec](Joins.convert(_)),
    row[SortMergeJoinExec](Joins.convert(_)),
    row[BroadcastNestedLoopJoinExec](Joins.convert(_)),
    row[CartesianProductExec](Joins.convert(_)),
    row[SortExec](sorted(_, None)),
    row[TakeOrderedAndProjectExec](topK),
    row[LocalLimitExec](limit => SeracLimitExec(limit.limit, 0, limit.child)(of(limit))),
    row[GlobalLimitExec](limited),
    row[CollectLimitExec](collected),
    row[SampleExec](sampled),
    row[UnionExec](united),
    row[CoalesceExec](coalesced),
    row[ShuffleExchangeExec](shuffled),
    row[BroadcastExchangeExec](whole => SeracBroadcastExchangeExec(whole.mode, whole.child)),
    row[RangeExec](r => SeracRangeExec(r.start, r.step, r.numElements, r.numSlices)(of(r))),
    row[LocalTableScanExec](local),
    row[ArrowEvalPythonExec](PythonOperators.evaluating),
    row[Version.Watermark](SeracEventTimeWatermarkExec.replacing),
    row[WriteFilesExec](FileWrites.convert),
    row[AppendDataExec](Writes.convert(_)),
    row[OverwriteByExpressionExec](Writes.convert(_)),
    row[OverwritePartitionsDynamicExec](Writes.convert(_)),
    row[ReplaceDataExec](Writes.convert(_)),
    row[WriteDeltaExec](Writes.convert(_)),
    row[WriteToDataSourceV2Exec](Writes.convert(_))
  ) ++ PythonCalls.frameOperators.map(operator => (operator, PythonCalls.convert _): Row)

  private val conversions: Map[Class[_], SparkPlan => SparkPlan] = table.toMap

  /** The operators of Spark's that have a native form, by their classes' names without "Exec". */
  val names: Seq[String] =
    Seq("EmptyRelation", "InMemoryTableScan", "OneRowRelation", "UnionLoop") ++
      table.map(_._1.getSimpleName.stripSuffix("Exec"))

  /** Converts one node, leaving its children as they are, or says why not. */
  def convert(plan: SparkPlan): Either[String, SparkPlan] = attempt {
    val native =
      if (Version.isConstant(plan)) local(plan)
      else if (Version.isRecursion(plan)) SeracUnionLoopExec(plan)(of(plan))
      else if (SeracShuffleScanExec.blocksOf(plan).isDefined) {
        SeracShuffleScanExec(plan.asInstanceOf[RDDScanExec])(of(plan))
      } else conversions.getOrElse(plan.getClass, ofIceberg _)(plan)
    val checked = (plan.nodeName, plan.expressions)
    if (!plan.getTagValue(Checked).contains(checked)) check(native, plan.children)
    plan.setTagValue(Checked, checked)
    Switches.whyOff(plan.conf, plan.nodeName, native.nodeName).toLeft(native)
  }

  /** Each re-plan asks this of each join, which is therefore judged without being converted. */
  def whyNot(plan: SparkPlan): Option[String] = plan match {
    case join: BaseJoinExec if conversions.contains(join.getClass) =>
      attempt {
        val input = join.left.output ++ join.right.output
        lazy val serializer = new ExpressionSerializer(join.conf, resolveSubqueries = false)
        Joins.kindOf(join.joinType, BuildRight)
        requireTypes(input)
        join.expressions.filterNot(_.isInstanceOf[Attribute]).foreach(serializer(_, input))
        Switches.whyOff(join.conf, join.nodeName).toLeft(())
      }.left.toOption
    case _ => convert(plan).left.toOption
  }

  /** Binds to column numbers and drops names, after which equal expressions compute the same. */
  def bind(expressions: Seq[Expression], input: Seq[Attribute]): Seq[Expression] =
    BindReferences.bindReferences(expressions.map(trimAliases), AttributeSeq(input))

  /** The expressions that a native node evaluates. */
  def evaluated(node: SparkPlan): Seq[Expression] = node match {
    case exchange: SeracExchangeExec => Partitionings.keys(exchange.outputPartitioning)
    case _: SeracScanExec => Nil
    case merge: SeracMergeRowsExec => merge.evaluated
    case python: PythonExec => python.arguments
    case observe: SeracCollectMetricsExec => observe.observed.aggregates.flatMap(_.children)
    case _ =>
      node.expressions.flatMap {
        case aggregate: NativeAggregate => aggregate.children
        case key: SortOrder => Seq(key.child)
        case other => Seq(other)
      }
  }

  def sorted(sort: SortExec, limit: Option[Int]): SparkPlan = {
    val keys = bind(sort.sortOrder.map(_.child), sort.child.output)
    val order = sort.sortOrder.lazyZip(keys).map(Partitionings.reordered)
    SeracSortExec(order, limit, sort.child)(of(sort))
  }

  private def row[T <: SparkPlan](conversion: T => SparkPlan)(implicit tag: ClassTag[T]): Row =
    (tag.runtimeClass, conversion.asInstanceOf[SparkPlan => SparkPlan])

  private def of(plan: SparkPlan) = new Original(plan)

  private def attempt[T](body: => Either[String, T]): Either[String, T] =
    try body
    catch {
      case unsupported: Unsupported => Left(unsupported.reason)
      case invalid: InvalidSettingException => throw invalid
      case NonFatal(failure) => Left(s"planning it failed: $failure")
    }

  /** Spark tests a column for null just before a condition uses it, and other such tests last. */
  def conditionsInOrder(filter: FilterExec): Seq[Expression] = {
    val (nullTests, others) = splitConjunctivePredicates(filter.condition).partition {
      case IsNotNull(value) => isNullIntolerant(value)
      case _ => false
    }
    val untested = mutable.LinkedHashMap(nullTests.map(test => test.canonicalized -> test): _*)
    val guarded = others.toList.flatMap { condition =>
      val columns = condition.references.toSeq
      columns.flatMap(column => untested.remove(IsNotNull(column).canonicalized)) :+ condition
    }
    guarded ++ untested.values
  }

  private def filtered(filter: FilterExec): SparkPlan =
    SeracFilterExec(bind(conditionsInOrder(filter), filter.child.output), filter.child)(of(filter))

  private def projected(project: ProjectExec): SparkPlan = project match {
    case Draws.Added(draw) => SeracDrawExec(draw, project.child)(of(project))
    case _ =>
      SeracProjectExec(bind(project.projectList, project.child.output), project.child)(of(project))
  }

  private def topK(top: TakeOrderedAndProjectExec): SparkPlan = {
    def best(input: SparkPlan) = sorted(SortExec(top.sortOrder, false, input), Some(top.limit))
    val rows = Contenders.of(top)
    val candidates =
      if (top.child.outputPartitioning.numPartitions == 1) rows
      else SeracExchangeExec(SinglePartition, best(rows), ENSURE_REQUIREMENTS, None)
    val winners = best(candidates)
    val kept = if (top.offset == 0) winners else limited(GlobalLimitExec(-1, winners, top.offset))
    SeracProjectExec(bind(top.projectList, kept.output), kept)(of(top))
  }

  private def limited(limit: GlobalLimitExec): SparkPlan =
    SeracLimitExec(limit.limit, limit.offset, limit.child)(of(limit))

  private def collected(collect: CollectLimitExec): SparkPlan = {
    import collect.{child, limit, offset}
    val rows =
      if (limit < 0) child else SeracLimitExec(limit, 0, child)(of(LocalLimitExec(limit, child)))
    new SeracCollectLimitExec(limit, rows, offset)
  }

  private def sampled(sample: SampleExec): SparkPlan = {
    import sample.{child, lowerBound, seed, upperBound, withReplacement}
    if (upperBound - lowerBound >= MaxSampleMean) {
      throw new Unsupported(s"its fraction is $MaxSampleMean or more")
    }
    SeracSampleExec(lowerBound, upperBound, withReplacement, seed, child)(of(sample))
  }

  private def united(union: UnionExec): SparkPlan = {
    val aligned = !union.outputPartitioning.isInstanceOf[UnknownPartitioning]
    SeracUnionExec(aligned, union.children)(of(union))
  }

  private def coalesced(coalesce: CoalesceExec): SparkPlan = {
    import coalesce.{child, numPartitions}
    SeracCoalesceExec(numPartitions, runsApart = !ignoresPartitions(child), child)(of(coalesce))
  }

  /**
   * Known by name, since Iceberg may have a class loader of its own. A compaction joins equally
   * many sorted partitions for each file.
   */
  private def ofIceberg(plan: SparkPlan): SparkPlan =
    if (plan.getClass.getName != "org.apache.spark.sql.execution.OrderAwareCoalesceExec") {
      throw new Unsupported(s"${Written(plan)} is not native")
    } else {
      val count = plan.outputPartitioning.numPartitions
      SeracCoalesceExec(count, runsApart = true, plan.children.head)(of(plan))
    }

  private def ignoresPartitions(plan: SparkPlan): Boolean = plan match {
    case _: SeracFilterExec | _: SeracProjectExec | _: SeracHashAggregateExec |
        _: SeracExpandExec | _: SeracGenerateExec =>
      plan.expressions.forall(_.deterministic) && plan.children.forall(ignoresPartitions)
    case _: SeracScanExec | _: SeracRangeExec | _: SeracLocalTableScanExec => true
    case _: SeracCacheScanExec | _: SeracColumnInputExec => true
    case _: AQEShuffleReadExec | _: ShuffleQueryStageExec => true
    case _ => false
  }

  private def shuffled(shuffle: ShuffleExchangeExec): SparkPlan = {
    import shuffle.{advisoryPartitionSize, child, outputPartitioning, shuffleOrigin}
    if (outputPartitioning.numPartitions > MaxPartitions) {
      throw new Unsupported(s"it has more than $MaxPartitions partitions")
    }
    val advisoryBytes = advisoryPartitionSize.map(bytes => math.max(bytes / BlockDensity, 1))
    SeracExchangeExec(
      outputPartitioning,
      Windows.beforeShuffle(child),
      shuffleOrigin,
      advisoryBytes)
  }

  private def local(rows: SparkPlan): SparkPlan = SeracLocalTableScanExec(rows)(of(rows))

  private def requireTypes(columns: Seq[Attribute]): Unit =
    columns.foreach(column => Types.toProto(column.dataType))

  /** Throws unless the engine accepts each of the new nodes above `children`. */
  private def check(native: SparkPlan, children: Seq[SparkPlan]): Unit = {
    // A conversion may leave a child out, as that of a merge join does a sort.
    val inputs = Iterator.iterate(children)(_.flatMap(_.children)).take(3).flatten.toList
    def checkNode(node: SparkPlan): Unit = {
      requireTypes(node.output)
      if (!inputs.exists(_ eq node)) {
        node.children.foreach(checkNode)
        node match {
          case _ if node.children.isEmpty =>
          case operator: SeracExec => DryRun.of(operator)
          case _ => DryRun.of(evaluated(node), node.children.head)
        }
      }
    }
    checkNode(native)
  }
}
