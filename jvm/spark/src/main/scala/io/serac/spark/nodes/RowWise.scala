package io.serac.spark.nodes

import org.apache.spark.sql.catalyst.expressions.{BoundReference, Expression}
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}

import io.serac.spark.expressions.{ExpressionSerializer, Functions, JsonFields}
import io.serac.spark.stage.{Pipeline, StageBuilder}

/** A source that can test conditions before it decodes the other columns. */
trait FilteringScan extends SeracExec {
  def mayFilter: Boolean

  override protected def emit(stage: StageBuilder): Pipeline = emitColumns(stage, output.indices)

  override protected def emitColumns(stage: StageBuilder, columns: Seq[Int]): Pipeline =
    emitFiltered(stage, columns, Nil)

  /** Returns `columns` of the rows that meet bound conditions, none of which can fail. */
  private[nodes] def emitFiltered(
      stage: StageBuilder,
      columns: Seq[Int],
      conditions: Seq[Expression]): Pipeline
}

/** Keeps rows that meet every bound condition, in order. */
case class SeracFilterExec(conditions: Seq[Expression], child: SparkPlan)(val original: Original)
    extends UnaryExecNode
    with LazyReplacement {

  /** A scan tests conditions in any order, so it gets only those before the first that can fail. */
  override protected def emitLazily(stage: StageBuilder, columns: Seq[Int]): LazyRows = {
    val (pushed, kept) = child match {
      case scan: FilteringScan if scan.mayFilter => conditions.span(!Functions.canFail(_))
      case _ => (Nil, conditions)
    }
    val needed = (columns ++ SeracExec.columnsOf(kept)).distinct
    val input = child match {
      case scan: FilteringScan =>
        LazyRows.of(stage, scan.emitFiltered(stage, needed, pushed), needed.map(output))
      case _ => readLazily(stage, child, needed)
    }
    input
      .where(SeracExec.rebind(kept, needed))
      .metered(stage.newSlot(metrics))
      .select(columns.map(needed.indexOf(_)))
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)(original)
}

/** Computes bound expressions. */
case class SeracProjectExec(results: Seq[Expression], child: SparkPlan)(val original: Original)
    extends UnaryExecNode
    with LazyReplacement {

  override protected def emitColumns(stage: StageBuilder, columns: Seq[Int]): Pipeline =
    project(stage, columns.map(results.toIndexedSeq), waits = false).computed

  override protected def emitLazily(stage: StageBuilder, columns: Seq[Int]): LazyRows =
    project(stage, columns.map(results.toIndexedSeq), waits = true)

  private def project(stage: StageBuilder, chosen: Seq[Expression], waits: Boolean): LazyRows = {
    val needed = SeracExec.columnsOf(chosen)
    val values = SeracExec.rebind(chosen, needed)
    val read = readLazily(stage, child, needed).compute(GeneratedCode.repeatedColumns(values))
    // Writing a pending column out may nest an expression too deep.
    val fits = !read.hasPending || ExpressionSerializer.accepts(values.map(read.resolve), conf)
    val (input, rest) = withRepeatedParts(if (fits) read else read.compute(needed.indices), values)
    input.define(rest, waits).metered(stage.newSlot(metrics))
  }

  /** Adds a column for each part that Spark computes ahead, and has the values use it. */
  private def withRepeatedParts(
      input: LazyRows,
      values: Seq[Expression]): (LazyRows, Seq[Expression]) = {
    val parts = GeneratedCode.repeatedParts(values, conf)
    if (parts.isEmpty) (input, values)
    else {
      val added = input.columns.size until input.columns.size + parts.size
      val places = parts.map(_.canonicalized).zip(added).toMap
      val rest = values.map(_.transformDown {
        case part if part.children.nonEmpty && places.contains(part.canonicalized) =>
          BoundReference(places(part.canonicalized), part.dataType, part.nullable)
      })
      val uses = rest.flatMap(JsonFields.usesIn(_, Nil))
      val defined = parts.zip(added).map { case (part, column) =>
        input.resolve(JsonFields.narrowed(part, column, uses))
      }
      (input.copy(columns = input.columns ++ defined).compute(added), rest)
    }
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)(original)
}
