package io.serac.spark.planner.explain

import org.apache.spark.sql.execution.{ColumnarToRowExec, SparkPlan}
import org.apache.spark.sql.execution.command.DataWritingCommandExec
import org.apache.spark.sql.execution.datasources.WriteFilesExec
import org.apache.spark.sql.execution.datasources.v2.{V2CommandExec, V2TableWriteExec}
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec

import io.serac.spark.nodes.ExplainNotesExec
import io.serac.spark.planner.{Plans, Requirements}

/** Has EXPLAIN print the reasons for fallbacks, and enforces strict mode. */
private[planner] object Notes {

  /** For a converted stage, or a whole plan that is not adaptive. */
  def onStage(converted: SparkPlan): SparkPlan = {
    val reasons = Fallbacks.permitted(converted)
    def explained(root: SparkPlan) = ExplainNotesExec(root)(reasons, None)
    converted match {
      case _ if reasons.isEmpty || !Plans.concernsSerac(converted) => converted
      case _: V2TableWriteExec => converted.mapChildren(explained) // Spark wants it at the root
      case DataWritingCommandExec(_, _: WriteFilesExec) =>
        converted.mapChildren(_.mapChildren(explained))
      case _: V2CommandExec | _: DataWritingCommandExec => converted
      case _ => if (Requirements.keepsRoot(converted)) converted else explained(converted)
    }
  }

  /** For an adaptive plan that has not started, which is to print as it will be converted. */
  def withPreview(plan: SparkPlan, converted: SparkPlan): SparkPlan = {
    val preview = converted match {
      case ColumnarToRowExec(native) => native // the reader may want no rows
      case _ => converted
    }
    val reasons = Fallbacks.permitted(preview)
    if (!Plans.concernsSerac(preview) || plan.isInstanceOf[BroadcastExchangeExec]) plan
    else {
      val notes = ExplainNotesExec(plan)(reasons, Some(preview))
      plan.logicalLink.foreach(notes.setLogicalLink)
      notes
    }
  }
}
