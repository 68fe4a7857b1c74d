package io.serac.spark.expressions

import scala.util.Try

import org.apache.spark.SPARK_VERSION
import org.apache.spark.sql.catalyst.expressions.{EvalMode => SparkMode, _}
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.{ByteArray, UTF8String}

import io.serac.proto.EvalMode

/**
 * Edge cases in which this Spark may answer otherwise than the newest, which the engine follows.
 * Some changed in patch releases, which vendors port, so each is found out by trying one value.
 */
private object OlderAnswers {
  private val Invalid = UTF8String.fromBytes(Array(0x61, 0xff, 0xc3).map(_.toByte))
  private val Wide = Literal(Character.toString(0x1f600) + "a")
  private val Bytes = Array[Byte](1, 2)

  lazy val forNegativePadding: Boolean = !holds(ByteArray.lpad(Bytes, -1, Bytes).isEmpty)

  lazy val forBinaryOverlay: Boolean =
    !holds(Overlay.calculate(Bytes, Bytes, Int.MaxValue, 1).length == 5)

  lazy val forInvalidTrim: Boolean =
    !holds(Invalid.trimRight(UTF8String.fromString("\u00e9")).numBytes == 2)

  lazy val forInvalidCase: Boolean = !holds(Invalid.substring(0, 2).toUpperCase.numBytes == 4)

  lazy val forMatchPositions: Boolean =
    !holds(RegExpInStr(Wide, Literal("a"), Literal(0)).eval() == 2)

  lazy val forReplacePositions: Boolean =
    !holds(RegExpReplace(Wide, Literal("a"), Literal(""), Literal(3)).eval() == Wide.value)

  lazy val forWideLike: Boolean = !holds(new Like(Wide, Wide).eval() == true)

  lazy val forHugeInverses: Boolean = !holds(Seq(Asinh, Acosh).forall { inverse =>
    inverse(Literal(Double.MaxValue)).eval() != Double.PositiveInfinity
  })

  /** Takes a call of Iceberg's bucket function on a string. */
  def forInvalidBuckets(bucket: Expression): Boolean = {
    def of(text: UTF8String) =
      bucket.withNewChildren(Seq(Literal(Int.MaxValue), Literal(text))).eval()
    of(Invalid) == of(UTF8String.fromString(Invalid.toString))
  }

  lazy val forDecimalExponents: Boolean = !holds(cast(Literal("0e50"), DecimalType(4, 2)) != null)

  lazy val forNarrowedSeconds: Boolean =
    !holds(cast(Literal(Long.MaxValue, TimestampType), IntegerType) == null)

  def unsupported(what: String): Unsupported =
    new Unsupported(s"$what is not supported as Spark $SPARK_VERSION computes it")

  /** Leaves to Spark the rows in which the check fails on the first argument. */
  def checking(check: String, call: Native): Term = {
    val checked = Native(check, StringType, call.arguments.take(1), EvalMode.ANSI)
    Deferred(call.copy(arguments = checked +: call.arguments.tail))
  }

  private def holds(newest: => Boolean) = Try(newest).getOrElse(false)

  private def cast(value: Literal, to: DataType) =
    Cast(value, to, Some("UTC"), SparkMode.LEGACY).eval()
}
