package io.serac.spark.expressions

import scala.jdk.CollectionConverters._

import org.apache.spark.{SparkConf, SparkThrowable}
import org.apache.spark.serializer.JavaSerializer
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.dsl.expressions._
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.trees.{CurrentOrigin, Origin}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types._
import org.junit.jupiter.api.Assertions._
import org.junit.jupiter.api.Test

import io.serac.proto

/** What the SQL tests cannot see: limits, the text of errors, and which expressions can fail. */
class ExpressionSerializerTest {
  private val number = AttributeReference("number", IntegerType)()
  private val price = AttributeReference("price", DecimalType(15, 2))()
  private val serializer = new ExpressionSerializer(new SQLConf, resolveSubqueries = false)

  private def calls: Seq[proto.Subexpression] = serializer.subexpressions.asScala.toList

  private def callOf(message: proto.Expression): proto.Call =
    calls(message.getSubexpression).getExpression.getCall

  @Test
  def equalCallsAreListedOnce(): Unit = {
    def parsed = StringSplit(Cast(BoundReference(0, LongType, true), StringType), "x", -1)
    serializer.graph().all((0 until 20).map(GetArrayItem(parsed, _)))
    assertEquals(Seq(1, 20) ++ Seq.fill(20)(1), calls.map(_.getUses))
  }

  @Test
  def callsThatLeaveRowsToSparkNestInLinearSpace(): Unit = {
    def bytes(depth: Int) = {
      val own = new ExpressionSerializer(new SQLConf, resolveSubqueries = false)
      val text: Expression = BoundReference(0, StringType, true)
      own(Seq.iterate(text, depth + 1)(GetJsonObject(_, "$.a")).last, Nil)
      own.subexpressions.asScala.map(_.getSerializedSize).sum +
        new JavaSerializer(new SparkConf).newInstance().serialize(own.hostExpressions).remaining
    }
    assertTrue(bytes(160) < 2.2 * bytes(80))
  }

  @Test
  def aChainOfAnyLengthIsOneCall(): Unit = {
    val chain = (1 to 5000).map[Expression](number === _).reduceLeft(Or)
    assertEquals(5000, callOf(serializer(chain, Seq(number))).getArgumentsCount)
    assertFalse(Functions.canFail(chain))
  }

  @Test
  def declinesPastTheDepthLimit(): Unit = {
    val nested = Seq.iterate[Expression](number, ExpressionSerializer.MaxDepth + 1)(UnaryMinus(_))
    assertTrue(serializer(nested.init.last, Seq(number)).hasSubexpression)
    val refusal = assertThrows(classOf[Unsupported], () => serializer(nested.last, Seq(number)))
    assertEquals("an expression is nested over 200 deep", refusal.reason)
  }

  @Test
  def aShippedExpressionThrowsWithItsQueryContext(): Unit = {
    val text = "SELECT price / price"
    val origin = Origin(Some(1), Some(7), Some(7), Some(text.length - 1), Some(text))
    val division = CurrentOrigin.withOrigin(origin)(Divide(price, price, EvalMode.ANSI))
    val hostExpression = callOf(serializer(division, Seq(price))).getHostExpression
    val transport = new JavaSerializer(new SparkConf).newInstance()
    val expressions =
      transport.deserialize[HostExpressions](transport.serialize(serializer.hostExpressions))
    val operands = Seq[Byte](1, 0).map(Array(_).padTo[Byte](8, 0))
    val error = new HostEvaluator(expressions).exception(
      hostExpression,
      operands.toArray).asInstanceOf[SparkThrowable]
    assertEquals("DIVIDE_BY_ZERO", error.getCondition)
    assertEquals("price / price", error.getQueryContext.head.fragment)
  }

  @Test
  def anOverflowedAverageThrowsOnItsNullSum(): Unit = {
    val average = DecimalDivideWithOverflowCheck(price, price, DecimalType(19, 6), null, false)
    val hostExpression =
      callOf(callOf(serializer(average, Seq(price))).getArguments(0)).getHostExpression
    val bound = BindReferences.bindReference[Expression](average, Seq(price))
    val expected = assertThrows(classOf[ArithmeticException], () => bound.eval(InternalRow(null)))
    val error = new HostEvaluator(serializer.hostExpressions).exception(hostExpression, Array(null))
    assertEquals(expected.getMessage, error.getMessage)
  }

  @Test
  def knowsWhatCanFail(): Unit = {
    def cast(e: Expression, to: DataType) = Cast(e, to, None, EvalMode.ANSI)
    val square = Multiply(price, price, EvalMode.ANSI)
    val harmless = Seq(
      square,
      Add(number, number, EvalMode.LEGACY),
      Remainder(number, Literal(2), EvalMode.ANSI),
      cast(number, DecimalType(12, 2)),
      cast(price, LongType),
      In(number, Seq(Literal(1)))
    )
    val risky = Seq(
      Multiply(square, price, EvalMode.ANSI),
      IsNull(Add(number, number, EvalMode.ANSI)),
      Remainder(number, number, EvalMode.ANSI),
      cast(number, DecimalType(11, 2)),
      cast(price, DecimalType(14, 1)),
      cast(price, IntegerType),
      RaiseError(Literal("always"))
    )
    assertEquals(Nil, harmless.filter(Functions.canFail))
    assertEquals(Nil, risky.filterNot(Functions.canFail))
  }
}
