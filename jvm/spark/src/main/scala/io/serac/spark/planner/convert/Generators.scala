package io.serac.spark.planner.convert

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution.{ExpandExec, GenerateExec, SparkPlan}
import org.apache.spark.sql.types.MapType

import io.serac.proto.Generate.Kind
import io.serac.spark.expressions.{JsonTupleRow, Unsupported}
import io.serac.spark.nodes.{Original, SeracExpandExec, SeracGenerateExec}

/** Converts the operators that return several rows for one. */
private[planner] object Generators {

  /** The columns by which Spark tells apart the copies that it makes for an aggregate. */
  private val GroupIds = Set(VirtualColumn.groupingIdName, "gid")

  /** Each row of a stack is part of the plan. */
  private val MaxStackRows = 10000

  def convert(expand: ExpandExec): SparkPlan = {
    val feedsAggregate = expand.output.exists(column => GroupIds(column.name))
    expanded(expand, expand.projections, keepsOrder = !feedsAggregate)
  }

  def convert(generate: GenerateExec): SparkPlan = {
    import generate.{child, outer, requiredChildOutput}
    def generated(kind: Kind, source: Expression, position: Boolean, more: Seq[Expression]) = {
      val bound = Operators.bind(source +: (requiredChildOutput ++ more), child.output)
      SeracGenerateExec(kind, bound.head, bound.tail, position, outer, child)(
        new Original(generate))
    }
    generate.generator match {
      case explode: ExplodeBase =>
        val kind = if (explode.child.dataType.isInstanceOf[MapType]) Kind.ENTRIES else Kind.ELEMENTS
        generated(kind, explode.child, explode.position, Nil)
      case Inline(structs) => generated(Kind.FIELDS, structs, position = false, Nil)
      case ReplicateRows(count +: columns) if !outer =>
        generated(Kind.COPIES, count, position = false, columns)
      case stack: Stack =>
        expanded(generate, rowsOf(stack).map(requiredChildOutput ++ _), keepsOrder = true)
      case JsonTuple(children) =>
        val row = requiredChildOutput ++ JsonTupleRow(children).fields
        expanded(generate, Seq(row), keepsOrder = true)
      case other => throw new Unsupported(s"the generator ${other.prettyName} is not supported")
    }
  }

  private def rowsOf(stack: Stack): Seq[Seq[Expression]] = {
    val count = stack.children.head.eval().asInstanceOf[Int]
    if (count > MaxStackRows) throw new Unsupported(s"a stack has over $MaxStackRows rows")
    val values = stack.children.tail.toIndexedSeq
    val types = stack.elementSchema.map(_.dataType)
    Seq.tabulate(count, types.size) { (row, field) =>
      values.lift(row * types.size + field).getOrElse(Literal(null, types(field)))
    }
  }

  private def expanded(plan: SparkPlan, rows: Seq[Seq[Expression]], keepsOrder: Boolean) = {
    val child = plan.children.head
    val bound = rows.map(Operators.bind(_, child.output))
    val values = bound.flatten.distinct
    val positions = values.zipWithIndex.toMap
    SeracExpandExec(values, bound.map(_.map(positions)), keepsOrder, child)(new Original(plan))
  }
}
