package io.serac.spark.nodes

import scala.collection.compat._
import scala.collection.concurrent.TrieMap
import scala.jdk.CollectionConverters._

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, BoundReference, Expression, SortOrder}
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.{
  ColumnarToRowExec, InputAdapter, SparkPlan, WholeStageCodegenExec
}
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.vectorized.ColumnarBatch

import io.serac.proto
import io.serac.proto.Node
import io.serac.spark.expressions.ExpressionGraph
import io.serac.spark.stage.{BlockRowsRDD, NodeMetrics, Pipeline, StageBuilder}

/**
 * A node that the engine runs. Adjacent ones become one native pipeline, which the topmost starts;
 * only that one returns batches to the JVM.
 */
trait SeracExec extends SparkPlan {
  override lazy val metrics: Map[String, SQLMetric] = NodeMetrics.create(sparkContext)

  override def supportsColumnar: Boolean = true

  /** Adds this node and the native ones below it to a stage. */
  protected def emit(stage: StageBuilder): Pipeline

  /** The same, returning only some output columns. Nodes that can save work by it override this. */
  protected def emitColumns(stage: StageBuilder, columns: Seq[Int]): Pipeline =
    SeracExec.select(stage, emit(stage), output, columns)

  /** The same, but columns that can fail may be left pending. */
  protected def emitLazily(stage: StageBuilder, columns: Seq[Int]): LazyRows =
    LazyRows.of(stage, emitColumns(stage, columns), columns.map(output.toIndexedSeq))

  /**
   * Adds the node for a [[DryRun]]. One that would start a job or read a broadcast overrides it.
   */
  private[nodes] def emitDry(stage: StageBuilder): Pipeline = emit(stage)

  /** Runs this node's subqueries, whose results its messages hold. */
  protected final def awaitSubqueries(): Unit = {
    prepare()
    waitForSubqueries()
  }

  override protected def doExecuteColumnar(): RDD[ColumnarBatch] = {
    val stage = new StageBuilder(session)
    stage.batches(SeracExec.pipeline(stage, this), output.map(_.dataType))
  }

  override protected def doExecute(): RDD[InternalRow] = {
    val stage = new StageBuilder(session)
    stage.rows(SeracExec.pipeline(stage, this), output.size)
  }
}

object SeracExec {

  /** The native plan whose batches a finished plan only turns into rows, if there is one. */
  def behindRows(plan: SparkPlan): Option[SparkPlan] = plan match {
    case _: ExplainNotesExec | _: WholeStageCodegenExec | _: ColumnarToRowExec | _: InputAdapter =>
      behindRows(plan.children.head)
    case _ =>
      Some(plan).filter(end => end.isInstanceOf[SeracExec] || NativeExchange.behind(end).isDefined)
  }

  /** Adds any plan to a stage: natively, from a native shuffle's blocks, or else from its rows. */
  def pipeline(stage: StageBuilder, plan: SparkPlan): Pipeline =
    pipeline(stage, plan, plan.output.indices)

  /** The same, for the given columns alone. */
  def pipeline(stage: StageBuilder, plan: SparkPlan, columns: Seq[Int]): Pipeline = plan match {
    case native: SeracExec =>
      native.awaitSubqueries()
      native.emitColumns(stage, columns)
    case _ =>
      val source = plan.execute() match {
        case shuffled: BlockRowsRDD => stage.readBlocks(shuffled.blocks, plan.output)
        case rows => stage.readRows(rows, plan.output)
      }
      select(stage, source, plan.output, columns)
  }

  /** A plan's rows as blocks, in their order, for a reader in the same process. */
  private[nodes] def blocks(plan: SparkPlan): RDD[Array[Byte]] = {
    val stage = new StageBuilder(plan.session)
    stage.newSlot(Map.empty) // the engine books the writer's time to the first
    stage.bareBlocks(pipeline(stage, plan), Partitionings.single.setCompress(false).build())
  }

  /** As [[pipeline]], with the columns that are still pending where Spark runs `reader`. */
  private[nodes] def lazily(
      stage: StageBuilder,
      plan: SparkPlan,
      columns: Seq[Int],
      reader: SparkPlan): LazyRows = plan match {
    case native: LazyReplacement =>
      native.awaitSubqueries()
      val rows = (native: SeracExec).emitLazily(stage, columns)
      def sharesLoop = GeneratedCode.covers(native.original.plan) && GeneratedCode.covers(reader)
      if (rows.hasPending && !sharesLoop) rows.compute(columns.indices) else rows
    case _ =>
      LazyRows.of(stage, pipeline(stage, plan, columns), columns.map(plan.output.toIndexedSeq))
  }

  private[nodes] def project(stage: StageBuilder, expressions: Seq[Expression]): Node.Builder =
    project(stage.serializer.graph(), expressions)

  private[nodes] def project(graph: ExpressionGraph, expressions: Seq[Expression]): Node.Builder =
    Node.newBuilder().setProject(
      proto.Project.newBuilder().addAllExpressions(graph.all(expressions)))

  private[nodes] def filter(graph: ExpressionGraph, conditions: Seq[Expression]): Node.Builder =
    Node.newBuilder().setFilter(
      proto.Filter.newBuilder().addAllConditions(conditions.map(graph(_)).asJava))

  /** An operator that passes every row, for its metrics. */
  private[nodes] def counter: Node.Builder = Node.newBuilder().setFilter(proto.Filter.newBuilder())

  private[nodes] def select(
      stage: StageBuilder,
      input: Pipeline,
      output: Seq[Attribute],
      columns: Seq[Int]
  ): Pipeline =
    if (columns == output.indices) input
    else
      input.andThen(project(stage, columns.map(i => BoundReference(i, output(i).dataType, true))))

  /** A reference to each input column that bound expressions name, in the order of first use. */
  private[nodes] def referencesOf(expressions: Seq[Expression]): Seq[BoundReference] =
    expressions.flatMap(_.collect { case column: BoundReference => column }).distinctBy(_.ordinal)

  /** The numbers of those columns, in order. */
  private[nodes] def columnsOf(expressions: Seq[Expression]): Seq[Int] =
    referencesOf(expressions).map(_.ordinal).sorted

  /** Binds anew, to an input that has only `columns`. */
  private[nodes] def rebind(expressions: Seq[Expression], columns: Seq[Int]): Seq[Expression] = {
    val positions = columns.zipWithIndex.toMap
    expressions.map(rebind(_, positions))
  }

  private[nodes] def rebind(e: Expression, positions: Map[Int, Int]): Expression =
    e.transformUp { case column: BoundReference =>
      column.copy(ordinal = positions(column.ordinal))
    }
}

/**
 * What a node inherits from the one of Spark's that it replaces. It takes no part in equality,
 * which rests on the node's own bound expressions.
 */
final class Original(
    @transient val plan: SparkPlan,
    @transient private val described: SparkPlan
) extends Serializable {
  def this(plan: SparkPlan) = this(plan, plan)

  val output: Seq[Attribute] = plan.output
  def partitioning: Partitioning = plan.outputPartitioning
  def ordering: Seq[SortOrder] = plan.outputOrdering

  /** Spark prints the whole plan several times over whenever a stage finishes. */
  @transient private lazy val printed = TrieMap.empty[Int, String]

  def details(maxFields: Int): String =
    printed.getOrElseUpdate(maxFields, described.simpleString(maxFields).dropWhile(_.isLetter))
}

/** A native node in the place of one of Spark's. */
trait Replacement extends SeracExec {
  def original: Original

  override def output: Seq[Attribute] = original.output
  override def outputPartitioning: Partitioning = original.partitioning
  override def outputOrdering: Seq[SortOrder] = original.ordering
  override protected def otherCopyArgs: Seq[AnyRef] = Seq(original)

  override def simpleString(maxFields: Int): String = nodeName + original.details(maxFields)

  override def verboseStringWithOperatorId(): String =
    s"$formattedNodeName\nArguments: ${original.details(conf.maxToStringFields).trim}\n\n"
}
