package io.serac.spark.planner.convert

import org.apache.spark.sql.catalyst.expressions.{AttributeSeq, BoundReference}
import org.apache.spark.sql.execution.{ExpandExec, GenerateExec, ProjectExec, SparkPlan}
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec

import io.serac.spark.expressions.JsonFields
import io.serac.spark.expressions.JsonFields.{usesIn, Use}
import io.serac.spark.nodes.SeracProjectExec

/**
 * Tells the JSON parsers in native projections which fields their reader uses. Spark narrows a
 * `from_json` only if one field is taken from it in the same expression.
 */
private object JsonPruning {

  /** Takes one of Spark's nodes over converted children. */
  def apply(reader: SparkPlan): SparkPlan = (reader, reader.children) match {
    case (
          _: ProjectExec | _: BaseAggregateExec | _: GenerateExec | _: ExpandExec,
          Seq(input: SeracProjectExec)) =>
      val columns = AttributeSeq(input.output)
      val uses = reader.expressions.flatMap(usesIn(_, columns))
      reader.withNewChildren(Seq(pruned(input, uses)))
    case _ => reader
  }

  private def pruned(project: SeracProjectExec, uses: Seq[Use]): SparkPlan = {
    val results = project.results.zipWithIndex
    val kept = results.map { case (result, column) => JsonFields.narrowed(result, column, uses) }
    val input = project.child match {
      case inner: SeracProjectExec =>
        val byColumn = uses.groupBy(_._1).withDefaultValue(Nil)
        val passed = results.flatMap {
          case (source: BoundReference, column) => byColumn(column).map(source.ordinal -> _._2)
          case (result, _) => usesIn(result, Nil)
        }
        pruned(inner, passed)
      case other => other
    }
    if (kept.corresponds(project.results)(_ eq _) && input.eq(project.child)) project
    else {
      val narrowed = SeracProjectExec(kept, input)(project.original)
      narrowed.copyTagsFrom(project)
      narrowed
    }
  }
}
