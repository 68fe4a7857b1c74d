package io.serac.spark.planner.adapt

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.codegen.{CodegenContext, ExprCode}
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.types.DataType

import io.serac.spark.Settings

/**
 * The Bloom filters that Spark injects only save work, and cost a second scan, so key filters
 * replace them. One that the user wrote looks the same but decides rows. This rule runs before
 * Spark injects any, and gives those that it finds another class.
 */
object BloomFilters extends Rule[LogicalPlan] {
  override def apply(plan: LogicalPlan): LogicalPlan =
    if (!Settings.isOn(conf)) plan
    else {
      plan.transformAllExpressions { case filter: BloomFilterMightContain =>
        WrittenFilter(filter.children)
      }
    }

  /** Whether a condition is a filter of Spark's, on a column that a key filter can test. */
  def isReplaceable(condition: Expression): Boolean = condition match {
    case BloomFilterMightContain(source, XxHash64(Seq(key), _)) =>
      source.exists(_.isInstanceOf[PlanExpression[_]]) && BuildFirst.isFilterable(key)
    case _ => false
  }
}

/** A `might_contain` of the user's. */
private final case class WrittenFilter(children: Seq[Expression]) extends Expression {
  @transient private lazy val filter = BloomFilterMightContain(children.head, children.last)

  override def dataType: DataType = filter.dataType
  override def nullable: Boolean = filter.nullable
  override def prettyName: String = filter.prettyName
  override def eval(input: InternalRow): Any = filter.eval(input)

  override protected def doGenCode(context: CodegenContext, result: ExprCode): ExprCode =
    filter.doGenCode(context, result)

  override protected def withNewChildrenInternal(arguments: IndexedSeq[Expression]): Expression =
    copy(arguments)
}
