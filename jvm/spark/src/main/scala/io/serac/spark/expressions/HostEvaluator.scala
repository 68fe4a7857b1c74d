package io.serac.spark.expressions

import scala.collection.mutable
import scala.util.Try
import scala.util.control.NonFatal

import org.apache.spark.sql.catalyst.expressions._

import io.serac.spark.expressions.HostExpressions.{Evaluated, Failing}

/** Evaluates Spark's own expressions for one task. */
final class HostEvaluator(expressions: HostExpressions) {
  private val evaluations = mutable.Map.empty[Int, Evaluation]

  /**
   * Each expression's latest failure, with its row. It is kept, not thrown: the engine may find
   * that no operator needed that row.
   */
  private val failures = mutable.Map.empty[Int, (Array[Byte], Throwable)]

  /** Evaluates a [[HostRequest]]'s rows up to any that fails, and returns the reply. */
  def evaluate(number: Int, bytes: Array[Byte]): Array[Byte] = {
    val evaluation =
      evaluations.getOrElseUpdate(
        number,
        new Evaluation(expressions.all(number).asInstanceOf[Evaluated]))
    val request = new HostRequest(bytes)
    try {
      evaluation.run(request)
      evaluation.results.finish(hasFailed = false)
    } catch {
      case NonFatal(failure) =>
        failures(number) = (evaluation.packedArguments, failure)
        evaluations -= number // a failure can leave an expression half way through a row
        evaluation.results.finish(hasFailed = true)
    }
  }

  /**
   * What Spark throws where the engine failed, with its condition and query context. A null or
   * missing element of `operands` is a null operand.
   */
  def exception(number: Int, operands: Array[Array[Byte]]): Throwable =
    expressions.all(number) match {
      case Evaluated(template, types) =>
        val (sent, (latest, failure)) = (operands(0).drop(8), failures(number))
        val row = new UnsafeRow(types.size)
        row.pointTo(sent, sent.length)
        if (latest.sameElements(sent)) failure
        else Try(UnsafeProjection.create(template.clone())(row)).failed.getOrElse(failure)
      case Failing(template) =>
        val values = template.children.zipWithIndex.map {
          case (Literal(value, _), _) => value
          case (child, index) =>
            operands.lift(index).flatMap(Option(_)).map(Types.decode(_, child.dataType)).orNull[Any]
        }
        try {
          val result = template.eval(new GenericInternalRow(values.toArray))
          new IllegalStateException(
            s"Serac failed on ${template.prettyName}(${values.mkString(", ")}), " +
              s"for which Spark gives $result")
        } catch {
          case NonFatal(expected) => expected
        }
    }
}

/** One expression's generated code, between the rows that it reads and writes. */
private final class Evaluation(expression: Evaluated) {
  private val arguments = new ArgumentRow(expression.arguments.toArray)
  val results: ResultRow = new ResultRow(expression.template.dataType)
  private val deliver = Predicate.create(Deliver(expression.template.clone(), results))

  def run(request: HostRequest): Unit = {
    val count = request.rowCount
    arguments.start(request)
    results.start(request)
    while (results.row < count && !results.isFull) {
      arguments.row = results.row
      deliver.eval(arguments)
      results.row += 1
    }
  }

  /** The current row's arguments as an unsafe row. */
  def packedArguments: Array[Byte] = {
    val fields = expression.arguments.zipWithIndex.map { case (dataType, index) =>
      BoundReference(index, dataType, nullable = true)
    }
    InterpretedUnsafeProjection.createProjection(fields)(arguments).copy().getBytes
  }
}
