package io.serac.spark.planner.convert

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.execution.{ColumnarToRowExec, DataSourceScanExec, SparkPlan}
import org.apache.spark.sql.execution.aggregate.HashAggregateExec
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanExecBase
import org.apache.spark.sql.types.{DecimalType, NumericType}

import io.serac.spark.When
import io.serac.spark.expressions.Types
import io.serac.spark.nodes.{SeracColumnInputExec, SeracFilterExec, SeracProjectExec}
import io.serac.spark.planner.Requirements

/**
 * Decides where the columns of Spark's vectorized scans cross into the engine. Copying a value
 * costs about what a comparison does in generated code. So they cross unless all that the engine
 * would do with them is that light.
 */
private[planner] object ColumnInputs {
  def isOffered(leaf: SparkPlan): Boolean = leaf match {
    case _: DataSourceScanExec | _: DataSourceV2ScanExecBase =>
      JvmInput.mode(leaf.conf) != When.Never && leaf.supportsColumnar &&
      leaf.output.forall(column => Types.isSupported(column.dataType))
    case _ => false
  }

  /** On trial: [[HostOnly]] puts the scan back. */
  def convert(leaf: SparkPlan): SparkPlan =
    if (isOffered(leaf) && Requirements.whyStock(leaf).isEmpty) SeracColumnInputExec(leaf) else leaf

  /** Whether a converted plan has done only light work on such columns. */
  def areUntouched(plan: SparkPlan): Boolean = plan match {
    case ColumnarToRowExec(native) => areUntouched(native)
    case filter: SeracFilterExec => areUntouched(filter.child) && filter.conditions.forall(isLight)
    case project: SeracProjectExec => areUntouched(project.child) && project.results.forall(isLight)
    case _ => plan.isInstanceOf[SeracColumnInputExec]
  }

  /** Whether an aggregate over a converted input is better left in Spark's generated code. */
  def isTooLight(aggregate: HashAggregateExec): Boolean =
    JvmInput.mode(aggregate.conf) == When.Auto && aggregate.groupingExpressions.isEmpty &&
      areUntouched(aggregate.child) && aggregate.aggregateExpressions.forall(isLight)

  /** Spark's arithmetic on decimals makes objects. */
  private def isLight(e: Expression): Boolean = e.children.forall(isLight) &&
    (e match {
      case _: Attribute | _: BoundReference | _: Literal | _: AggregateExpression => true
      case _: BinaryComparison | _: And | _: Or | _: Not | _: IsNull | _: IsNotNull | _: In => true
      case _: StartsWith | _: EndsWith | _: Count | _: Min | _: Max | _: GetStructField => true
      case _: BinaryArithmetic | _: Sum | _: Average | _: Cast =>
        (e +: e.children).forall(isPrimitive)
      case _ => false
    })

  private def isPrimitive(e: Expression): Boolean =
    e.dataType.isInstanceOf[NumericType] && !e.dataType.isInstanceOf[DecimalType]
}
