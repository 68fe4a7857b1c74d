package io.serac.spark.nodes

import org.apache.spark.sql.catalyst.expressions.{Attribute, BindReferences, Expression}
import org.apache.spark.sql.execution.{LeafExecNode, SparkPlan}

import io.serac.core.{EngineException, NativeObject}
import io.serac.spark.expressions.Unsupported
import io.serac.spark.stage.{Pipeline, StageBuilder}

/**
 * Has the engine build an operator on the driver, over no rows. What a task would refuse is then a
 * fallback, whatever the planner's tables say. Both methods throw [[Unsupported]].
 */
object DryRun {
  def of(node: SeracExec): Unit = run(node) { stage =>
    node.withNewChildren(node.children.map(child => NoRows(child.output)))
      .asInstanceOf[SeracExec].emitDry(stage)
  }

  /** For expressions that are not bound yet. */
  def of(expressions: Seq[Expression], input: SparkPlan): Unit = if (expressions.nonEmpty) {
    run(input) { stage =>
      val bound = BindReferences.bindReferences(expressions, input.output)
      SeracExec.pipeline(stage, NoRows(input.output)).andThen(SeracExec.project(stage, bound))
    }
  }

  private def run(node: SparkPlan)(emit: StageBuilder => Pipeline): Unit = {
    val stage = new StageBuilder(node.session, isDry = true)
    try NativeObject.checkPlan(stage.program(emit(stage).root, None).plan)
    catch { case refusal: EngineException => throw new Unsupported(refusal.getMessage) }
  }

  private final case class NoRows(output: Seq[Attribute]) extends LeafExecNode with SeracExec {
    override protected def emit(stage: StageBuilder): Pipeline =
      Pipeline(StageBuilder.blockSource(stage.newInput(), output), IndexedSeq(Nil))
  }
}
