package io.serac.spark.nodes

import org.apache.spark.sql.catalyst.expressions.{BoundReference, Expression}
import org.apache.spark.sql.execution.SparkPlan

import io.serac.proto.Node
import io.serac.spark.expressions.{ExpressionGraph, Functions}
import io.serac.spark.stage.{Pipeline, StageBuilder}

/**
 * A node's rows, of which some columns may be *pending*: defined, but not yet computed.
 *
 * Spark's generated code computes a column where it is first used. So a row that a filter, a limit,
 * a sample or a broadcast join drops before then raises no error and reaches no UDF. A column that
 * can fail is treated likewise here: those operators pass on what it is computed from. Any other
 * reader gets [[computed]], so no error is ever stored or lost.
 *
 * `columns` are bound to the `width` columns that the pipeline returns. Expressions that the
 * methods take are bound to `columns`. If the pipeline ends in a filter, `tested` has its
 * conditions, whose calls the next operator shares.
 */
final case class LazyRows(
    stage: StageBuilder,
    pipeline: Pipeline,
    width: Int,
    columns: IndexedSeq[Expression],
    tested: Option[ExpressionGraph] = None) {

  def isPending(column: Int): Boolean = !columns(column).isInstanceOf[BoundReference]

  def hasPending: Boolean = columns.indices.exists(isPending)

  /** The same expression over what the pipeline returns, with pending columns written out. */
  def resolve(e: Expression): Expression = e.transformUp { case reference: BoundReference =>
    columns(reference.ordinal) match {
      case returned: BoundReference => reference.copy(ordinal = returned.ordinal)
      case definition => definition
    }
  }

  def select(chosen: Seq[Int]): LazyRows = copy(columns = chosen.map(columns).toIndexedSeq)

  /** Puts an operator on top that only drops or repeats rows. */
  def andThen(operator: Node.Builder): LazyRows =
    copy(pipeline = pipeline.andThen(operator), tested = None)

  /** Gives each task in turn a seed, as the first chunk of an input. */
  def seeded(input: Int, seeds: Iterator[Long]): LazyRows = {
    val tasks = pipeline.tasks.map(Chunks.ofLongs(input, seeds.next()) +: _)
    copy(pipeline = pipeline.copy(tasks = tasks))
  }

  def metered(slot: Int): LazyRows = copy(pipeline = pipeline.metered(slot))

  /** A pipeline that returns exactly the columns. */
  def computed: Pipeline = {
    val isReturned = columns.size == width && columns.zipWithIndex.forall {
      case (returned: BoundReference, index) => returned.ordinal == index
      case _ => false
    }
    if (isReturned) pipeline else pipeline.andThen(SeracExec.project(graph, columns))
  }

  /** The same rows, with none of the `used` columns pending. */
  def compute(used: Seq[Int]): LazyRows = {
    val wanted = used.toSet
    if (!wanted.exists(isPending)) this
    else project(columns, column => isPending(column) && !wanted(column))
  }

  /** Adds a projection. If it `waits`, the results that can fail are left pending. */
  def define(results: Seq[Expression], waits: Boolean): LazyRows = {
    val resolved = results.map(resolve).toIndexedSeq
    project(resolved, column => waits && Functions.canFail(resolved(column)))
  }

  /** Adds filters. As in Spark, a condition's columns are computed just before it is tested. */
  def where(conditions: Seq[Expression]): LazyRows = {
    val ready = compute(SeracExec.columnsOf(conditions.take(1)))
    val (now, later) = conditions.span(c => !SeracExec.columnsOf(Seq(c)).exists(ready.isPending))
    val shared = ready.graph
    val kept =
      ready.andThen(SeracExec.filter(shared, now.map(ready.resolve))).copy(tested = Some(shared))
    if (later.isEmpty) kept else kept.where(later)
  }

  private def graph: ExpressionGraph = tested.getOrElse(stage.serializer.graph())

  private def project(values: IndexedSeq[Expression], waits: Int => Boolean): LazyRows = {
    val (late, early) = values.indices.partition(waits)
    val inputs = SeracExec.referencesOf(late.map(values))
    val places = early.zipWithIndex.toMap
    val moved = inputs.map(_.ordinal).zip(Iterator.from(early.size).take(inputs.size).toList).toMap
    val projected = values.zipWithIndex.map { case (value, column) =>
      places.get(column).fold(SeracExec.rebind(value, moved))(LazyRows.reference(value, _))
    }
    val outputs = early.map(values) ++ inputs
    LazyRows(stage, pipeline.andThen(SeracExec.project(graph, outputs)), outputs.size, projected)
  }
}

object LazyRows {

  /** Rows that a pipeline returns as they are. It has a column like each of `output`. */
  def of(stage: StageBuilder, pipeline: Pipeline, output: Seq[Expression]): LazyRows =
    LazyRows(stage, pipeline, output.size, references(output, 0))

  /** References to columns like the given ones, numbered from `first`. */
  private[nodes] def references(output: Seq[Expression], first: Int): IndexedSeq[Expression] =
    output.toIndexedSeq.zipWithIndex.map { case (value, index) => reference(value, first + index) }

  private def reference(value: Expression, ordinal: Int): Expression =
    BoundReference(ordinal, value.dataType, nullable = true)
}

/** A node that can hand pending columns to its reader. It overrides `emitLazily`. */
trait LazyReplacement extends Replacement {
  override protected def emit(stage: StageBuilder): Pipeline = emitColumns(stage, output.indices)

  override protected def emitColumns(stage: StageBuilder, columns: Seq[Int]): Pipeline =
    emitLazily(stage, columns).computed

  protected final def readLazily(
      stage: StageBuilder,
      input: SparkPlan,
      columns: Seq[Int]): LazyRows = SeracExec.lazily(stage, input, columns, original.plan)
}
