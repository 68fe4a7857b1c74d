package io.serac.spark.expressions

import java.io.ByteArrayOutputStream
import java.nio.{ByteBuffer, ByteOrder}

import scala.collection.mutable
import scala.util.control.NonFatal

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.unsafe.Platform

import io.serac.spark.expressions.HostExpressions.{Evaluated, Failing}

/** Evaluates Spark's own expressions for one task. */
final class HostEvaluator(expressions: HostExpressions) {
  private val projections = mutable.Map.empty[Int, UnsafeProjection]

  /**
   * Each expression's latest failure, with its row. It is kept, not thrown: the engine may find
   * that no operator needed that row.
   */
  private val failures = mutable.Map.empty[Int, (Array[Byte], Throwable)]

  /** Returns a row with the expression's value for each of the rows before any that fails. */
  def evaluate(number: Int, rows: Array[Byte]): Array[Byte] = {
    val expression = expressions.all(number).asInstanceOf[Evaluated]
    val project =
      projections.getOrElseUpdate(number, UnsafeProjection.create(expression.template.clone()))
    val row = new UnsafeRow(expression.fields)
    val results = new ByteArrayOutputStream
    val header = ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN)
    var position = Platform.BYTE_ARRAY_OFFSET.toLong
    try {
      while (position < Platform.BYTE_ARRAY_OFFSET.toLong + rows.length) {
        row.pointTo(rows, position + 8, Platform.getInt(rows, position))
        position += 8 + row.getSizeInBytes
        val result = project(row)
        results.writeBytes(header.putLong(0, result.getSizeInBytes.toLong).array)
        result.writeToStream(results, null)
      }
    } catch {
      case NonFatal(failure) =>
        failures(number) = (row.copy().getBytes, failure)
        projections -= number // a failure can leave an expression half way through a row
    }
    results.toByteArray
  }

  /**
   * What Spark throws where the engine failed, with its condition and query context. A null or
   * missing element of `operands` is a null operand.
   */
  def exception(number: Int, operands: Array[Array[Byte]]): Throwable =
    expressions.all(number) match {
      case _: Evaluated =>
        val sent = operands(0)
        if (!failures(number)._1.sameElements(sent.drop(8))) evaluate(number, sent)
        failures(number)._2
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
