package io.serac.spark.expressions

import java.util.HexFormat

import scala.util.{Failure, Success, Try, Using}

import org.apache.spark.SparkThrowable
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{BindReferences, UnsafeProjection}
import org.apache.spark.sql.catalyst.util.{ArrayData, MapData}
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

import io.serac.spark.support.TestVersion

/** Compares the engine with Spark's generated code, row by row. */
object TrialCheck {

  /** Describes the first few rows that differ. */
  def differences(trial: Trial): Seq[String] = {
    val dataType = trial.expression.dataType
    def read(row: InternalRow) = plain(field(row, 0, dataType), dataType)
    val bound = BindReferences.bindReference(trial.expression, trial.input)
    val buildsMaps = bound.exists(_.dataType.isInstanceOf[MapType])
    var generated = UnsafeProjection.create(bound.clone())
    val expected = trial.rows.map { row =>
      val result = Try(read(generated(row)))
      // A failure leaves Spark's map builders unusable.
      if (result.isFailure && buildsMaps) generated = UnsafeProjection.create(bound.clone())
      result
    }
    val actual =
      Using.resource(new EngineRows(trial.expression, trial.input))(_.evaluate(trial.rows)(read))
    trial.rows.indices.iterator.filterNot(i => agree(expected(i), actual(i))).take(4).map {
      i =>
        val values = trial.input.zipWithIndex.map { case (column, index) =>
          s"${column.name}=${plain(field(trial.rows(i), index, column.dataType), column.dataType)}"
        }
        s"${values.mkString(", ")}\n    stock: ${expected(i)}\n    Serac: ${actual(i)}"
    }.toList
  }

  /** Describes the first few rows that have a value, but that the engine leaves to Spark. */
  def deferredRows(trial: Trial): Seq[String] =
    Using.resource(new EngineRows(trial.expression, trial.input)) { engine =>
      def defers(rows: IndexedSeq[InternalRow]) = {
        engine.hostCalls = 0
        engine.evaluate(rows)(_ => ()).exists(_.isSuccess) && engine.hostCalls > 0
      }
      val suspects = if (defers(trial.rows)) trial.rows else Nil
      suspects.iterator.filter(row => defers(Vector(row))).take(4)
        .map(row => s"Spark evaluated ${row.toSeq(trial.input.map(_.dataType)).mkString(", ")}")
        .toList
    }

  private def field(row: InternalRow, index: Int, dataType: DataType) =
    if (row.isNullAt(index)) null else row.get(index, dataType)

  private def agree(expected: Try[Any], actual: Try[Any]) =
    (expected, actual) match {
      case (Success(one), Success(other)) => String.valueOf(one) == String.valueOf(other)
      case (Failure(one), Failure(other)) =>
        one.getClass == other.getClass && condition(one) == condition(other)
      case _ => false
    }

  private def condition(error: Throwable) =
    Some(error).collect { case known: SparkThrowable => TestVersion.condition(known) }

  /** A copy whose text tells any two values apart. */
  private def plain(value: Any, dataType: DataType): Any = (value, dataType) match {
    case (text: UTF8String, _) => if (text == UTF8String.fromString(text.toString)) s"'$text'"
      else plain(text.getBytes, BinaryType)
    case (bytes: Array[Byte], _) => s"x'${HexFormat.of.formatHex(bytes)}'"
    case _ if TestVersion.variantParts.isDefinedAt(value) =>
      TestVersion.variantParts(value).map(plain(_, BinaryType))
    case (row: InternalRow, struct: StructType) =>
      struct.toList.zipWithIndex.map { case (f, i) => plain(field(row, i, f.dataType), f.dataType) }
    case (array: ArrayData, ArrayType(element, _)) =>
      Vector.tabulate(array.numElements()) { i =>
        if (array.isNullAt(i)) null else plain(array.get(i, element), element)
      }
    case (map: MapData, MapType(key, item, _)) =>
      plain(map.keyArray(), ArrayType(key)) -> plain(map.valueArray(), ArrayType(item))
    case _ => value
  }
}
