package org.apache.spark.sql.serac

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.plans.logical.{LogicalPlan, RowLevelWrite}
import org.apache.spark.sql.connector.write.{RowLevelOperationInfoImpl, RowLevelOperationTable}
import org.apache.spark.sql.execution.{CommandExecutionMode, SparkPlan}
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation

/** Plans an analyzed query a second time, as EXPLAIN would, and leaves the first plan alone. */
object Replanning {
  def apply(session: SparkSession, analyzed: LogicalPlan): SparkPlan =
    session.sessionState.executePlan(apart(analyzed), CommandExecutionMode.SKIP).executedPlan

  /** A row-level operation remembers its scan and its write, so the second plan gets its own. */
  private def apart(plan: LogicalPlan): LogicalPlan = plan match {
    case write: RowLevelWrite =>
      val target = write.table.asInstanceOf[DataSourceV2Relation]
      val shared = target.table.asInstanceOf[RowLevelOperationTable]
      val info = RowLevelOperationInfoImpl(shared.operation.command, target.options)
      val own = shared.copy(operation = shared.table.newRowLevelOperationBuilder(info).build())
      write.withNewTable(target.copy(table = own)).transformWithSubqueries {
        case read: DataSourceV2Relation if read.table eq shared => read.copy(table = own)
      }
    case _ => plan
  }
}
