package io.serac.spark.planner.convert

import org.apache.spark.sql.catalyst.trees.TreePattern.IN_SUBQUERY_EXEC
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec
import org.apache.spark.sql.serac.SeracBroadcastExchangeExec

import io.serac.spark.nodes.{ExplainNotesExec, SeracExec}
import io.serac.spark.planner.{Plans, Requirements}

/**
 * Spark plans the subquery that prunes partitions apart, and puts its own broadcast on top. Where
 * the join's broadcast is native, that one must be too, or the two differ and the side runs twice.
 */
private object PruningBroadcasts {
  def share(converted: SparkPlan): SparkPlan = {
    def hasNativeTwin(stock: BroadcastExchangeExec) = Plans.contains(converted) {
      case native: SeracBroadcastExchangeExec =>
        native.mode.canonicalized == stock.mode.canonicalized &&
        native.output.map(_.dataType) == stock.output.map(_.dataType)
      case _ => false
    }
    converted.transformAllExpressionsWithPruning(_.containsPattern(IN_SUBQUERY_EXEC)) {
      case in @ InSubqueryExec(_, subquery: SubqueryBroadcastExec, _, _, _, _) =>
        subquery.child match {
          case stock: BroadcastExchangeExec if hasNativeTwin(stock) =>
            Operators.convert(stock.copy(child = asNativeInput(stock.child)))
              .fold(_ => in, broadcast => in.withNewPlan(subquery.copy(child = broadcast)))
          case adaptive: AdaptiveSparkPlanExec => // which converts its own stages
            Seq(adaptive.inputPlan, adaptive.executedPlan).foreach {
              case stock: BroadcastExchangeExec if hasNativeTwin(stock) =>
                Requirements.attach(stock, Requirements(blocks = true))
              case _ =>
            }
            in
          case _ => in
        }
    }
  }

  private def asNativeInput(finished: SparkPlan): SparkPlan = finished match {
    case notes: ExplainNotesExec => asNativeInput(notes.child)
    case WholeStageCodegenExec(ColumnarToRowExec(InputAdapter(native: SeracExec))) => native
    case ColumnarToRowExec(native: SeracExec) => native
    case rows => rows
  }
}
