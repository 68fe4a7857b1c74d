package io.serac.spark.planner.convert

import scala.collection.compat._
import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.serac.Version
import org.apache.spark.sql.types._

import io.serac.proto.Window.Bound.Kind
import io.serac.spark.expressions.{NestedOrder, Types}
import io.serac.spark.nodes._

/** Collects the distinct inputs and functions of one window over the columns of `child`. */
private[planner] final class WindowBuilder(child: Seq[Attribute], orderSpec: Seq[SortOrder]) {
  private val computed = mutable.ArrayBuffer.from(Operators.bind(child, child))
  private val added = mutable.ArrayBuffer.empty[WindowColumns]

  val order: Seq[SortOrder] = orderSpec.map { key =>
    val value =
      if (Types.isPacked(key.dataType)) NestedOrder.key(Operators.bind(Seq(key.child), child).head)
      else input(key.child)
    Partitionings.reordered(key, value)
  }

  def inputs: Seq[Expression] = computed.toSeq

  def functions: Seq[WindowColumns] = added.toSeq

  /** Returns the function's first column, which moves if more inputs are added. */
  def add(function: WindowColumns): Int = {
    if (!added.contains(function)) added += function
    computed.size + added.takeWhile(_ != function).map {
      case framed: Framed => framed.aggregate.columns
      case _: Ranked => 1
    }.sum
  }

  /** Aggregate functions over a frame. `number` says which row FIRST and LAST return. */
  def over(frame: Frame, number: Int = 1): NativeAggregates = (aggregate: NativeAggregate) =>
    aggregate.columnsFrom(
      add(Framed(aggregate.copy(children = aggregate.children.map(input)), frame, number)))

  def frame(written: SpecifiedWindowFrame): Frame =
    Frame(bound(written.frameType, written.lower), bound(written.frameType, written.upper))

  private def input(value: Expression): BoundReference = {
    val bound = Operators.bind(Seq(value), child).head
    if (!computed.exists(_.semanticEquals(bound))) computed += bound
    val index = computed.indexWhere(other => (other eq bound) || other.semanticEquals(bound))
    BoundReference(index, value.dataType, nullable = true)
  }

  private def bound(frameType: FrameType, written: Expression): FrameBound = written match {
    case UnboundedPreceding | UnboundedFollowing => FrameBound(Kind.UNBOUNDED)
    case CurrentRow => FrameBound(if (frameType == RowFrame) Kind.ROWS else Kind.PEERS)
    case _ if frameType == RowFrame => FrameBound(Kind.ROWS, written.eval().asInstanceOf[Int])
    case _ =>
      val key = orderSpec.head
      byValue(key.child, folded(if (key.isAscending) written else UnaryMinus(written)))
  }

  private def folded(constant: Expression): Literal = Literal(constant.eval(), constant.dataType)

  private def byValue(key: Expression, offset: Literal): FrameBound = {
    def at(target: Expression) = FrameBound(Kind.VALUE, column = input(target).ordinal)
    val zone = Some(SQLConf.get.sessionLocalTimeZone)
    (key.dataType, offset.dataType) match {
      case (DateType, IntegerType) => at(DateAdd(key, offset))
      case (DateType, _: YearMonthIntervalType) => at(DateAddYMInterval(key, offset))
      case (DateType, _) => at(DateAdd(key, folded(ExtractANSIIntervalDays(offset))))
      case (TimestampType | TimestampNTZType, _: YearMonthIntervalType) =>
        at(TimestampAddYMInterval(key, offset, zone))
      case (TimestampType | TimestampNTZType, _) =>
        at(new Version.TimestampAddInterval(key, offset, zone))
      case (_: DecimalType, _) => at(key).copy(shift = Some(offset))
      case (FloatType | DoubleType, _) => at(Add(key, offset))
      case (ByteType | ShortType | IntegerType | LongType, _) if !SQLConf.get.ansiEnabled =>
        at(Add(key, offset))
      case _ =>
        // An overflow is an error only for the rows whose bound Spark gets to compute.
        at(Version.add(key, offset, EvalMode.TRY))
          .copy(check = Some(Add(input(key), offset)))
    }
  }
}
