package io.serac.spark.stage

import org.apache.spark.TaskContext
import org.apache.spark.sql.serac.{DirectShuffleReader, Internals}

import io.serac.core.EngineException
import io.serac.core.EngineException.Kind
import io.serac.spark.expressions.HostEvaluator

/** Turns the engine's failures into the exceptions that Spark would throw. */
private object Failures {
  def translating[T](evaluator: HostEvaluator, task: Option[TaskContext])(call: => T): T =
    try call
    catch {
      case failure: EngineException if failure.kind == Kind.VALUE =>
        throw evaluator.exception(failure.hostExpression, failure.operands)
      case failure: EngineException =>
        task.foreach(Internals.killIfInterrupted)
        throw (if (failure.kind == Kind.BLOCK) DirectShuffleReader.damaged(failure) else failure)
    }
}
