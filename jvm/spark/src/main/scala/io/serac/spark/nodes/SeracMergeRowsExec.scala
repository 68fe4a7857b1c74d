package io.serac.spark.nodes

import scala.collection.compat._
import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.expressions.{Attribute, BoundReference, Expression}
import org.apache.spark.sql.catalyst.plans.logical.MergeRows._
import org.apache.spark.sql.catalyst.util.truncatedString
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.datasources.v2.MergeRowsExec
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.serac.{RepeatedMatch, Version}
import org.apache.spark.sql.types.LongType

import io.serac.proto
import io.serac.proto.MergeRows.Sides
import io.serac.spark.expressions.Types
import io.serac.spark.stage.{NodeMetrics, Pipeline, StageBuilder}

/**
 * Applies the bound clauses of a MERGE. It extends the node that it replaces, and keeps that one's
 * metrics, since a write finds the node by its class to make the commit's summary from them.
 */
final class SeracMergeRowsExec(
    hasSource: Expression,
    hasTarget: Expression,
    forBoth: Seq[Instruction],
    forSource: Seq[Instruction],
    forTarget: Seq[Instruction],
    checks: Boolean,
    results: Seq[Attribute],
    joined: SparkPlan
)(@transient private val stock: MergeRowsExec)
    extends MergeRowsExec(
      hasSource,
      hasTarget,
      forBoth,
      forSource,
      forTarget,
      checks,
      results,
      joined)
    with SeracExec {

  override lazy val metrics: Map[String, SQLMetric] =
    NodeMetrics.createForSpilling(sparkContext) ++ stock.metrics

  private def clauses: Seq[(Sides, Instruction)] = matchedInstructions.map(Sides.BOTH -> _) ++
    notMatchedInstructions.map(Sides.SOURCE_ONLY -> _) ++
    notMatchedBySourceInstructions.map(Sides.TARGET_ONLY -> _)

  /** All that the engine evaluates. */
  def evaluated: Seq[Expression] =
    Seq(isSourceRowPresent, isTargetRowPresent) ++ clauses.flatMap(_._2.children) ++ rowId

  private def rowId: Option[Expression] = Option.when(checkCardinality) {
    val column = child.output.indexWhere(column => conf.resolver(column.name, ROW_ID))
    BoundReference(column, LongType, nullable = true)
  }

  override protected def emit(stage: StageBuilder): Pipeline = {
    val needed = SeracExec.columnsOf(evaluated)
    def messages(bound: Seq[Expression]) = stage.messages(SeracExec.rebind(bound, needed))
    def message(bound: Expression) = messages(Seq(bound)).asScala.head
    val slots = stock.metrics.map { case (name, metric) =>
      name -> stage.newSlot(Map(NodeMetrics.Rows -> metric))
    }
    val merge = proto.MergeRows.newBuilder()
      .setHasSource(message(isSourceRowPresent))
      .setHasTarget(message(isTargetRowPresent))
      .addAllTypes(output.map(column => Types.toProto(column.dataType)).asJava)
    rowId.foreach(id =>
      merge.setRowId(message(id)).setHostExpression(stage.serializer.failing(RepeatedMatch())))
    for ((sides, instruction) <- clauses) {
      val clause = proto.MergeRows.Clause.newBuilder()
        .setSides(sides)
        .setCondition(message(instruction.condition))
      // On Spark 3.5, Iceberg's row lineage leaves values past the last column, which nothing reads.
      instruction.outputs.map(_.take(output.size)).foreach { row =>
        clause.addOutputs(proto.Project.newBuilder().addAllExpressions(messages(row)))
      }
      counters(sides, instruction).foreach(name => clause.addCounters(slots(s"numTargetRows$name")))
      merge.addClauses(clause)
    }
    SeracExec
      .pipeline(stage, child, needed)
      .andThen(proto.Node.newBuilder().setMergeRows(merge))
      .metered(stage.newSlot(metrics))
  }

  /** How the names end of the metrics that count a clause's rows. */
  private def counters(sides: Sides, instruction: Instruction): Seq[String] = {
    def bySides(action: String) =
      Seq(action, (if (sides == Sides.TARGET_ONLY) "NotMatchedBySource" else "Matched") + action)
    Version.countedAs(instruction).toSeq.flatMap {
      case action @ ("Updated" | "Deleted") => bySides(action)
      case action => Seq(action)
    }
  }

  override def simpleString(maxFields: Int): String =
    nodeName + truncatedString(output, " [", ", ", "]", maxFields)

  override def canEqual(other: Any): Boolean = other.isInstanceOf[SeracMergeRowsExec]
  override def equals(other: Any): Boolean = canEqual(other) && super.equals(other)
  override protected def otherCopyArgs: Seq[AnyRef] = Seq(stock)

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    new SeracMergeRowsExec(
      isSourceRowPresent,
      isTargetRowPresent,
      matchedInstructions,
      notMatchedInstructions,
      notMatchedBySourceInstructions,
      checkCardinality,
      output,
      newChild)(stock)
}
