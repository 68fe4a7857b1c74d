package io.serac.spark.expressions

import scala.collection.compat._

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types._

/**
 * Recognizes the comparators of `array_sort` that order by some keys in turn, as the default does
 * by one. Under such a one every stable sort agrees with Spark's. It is told by what it answers for
 * each way in which two elements' keys can compare, however it is written.
 */
private object Comparators {
  private val MaxKeys = 4

  /** Java sorts fewer elements by insertion, and asks only if a later one comes first. */
  private val LeastMerged = 32

  /** `of` is a lambda of one element. `nullIsGreatest` is empty if null keys have no one place. */
  final case class Key(of: LambdaFunction, descending: Boolean, nullIsGreatest: Option[Boolean])

  /** It holds for an array unless one of the `conditions` is false. */
  final case class Order(keys: Seq[Key], conditions: Expression => Seq[Expression])

  /** A subtraction, as an int that has its sign while its operands lie within `reach`. */
  private final case class Difference(operands: Seq[Expression], reach: Double)

  private def differenceOf(e: Expression): Option[Difference] = e match {
    case _: Subtract if e.dataType == IntegerType || e.dataType == LongType =>
      Some(Difference(e.children, 2e9))
    case _: DateDiff => Some(Difference(e.children, 2e9))
    case Cast(Signum(Cast(real: Subtract, DoubleType, _, _)), IntegerType, _, _) =>
      differenceOf(real)
    case Cast(Signum(real: Subtract), IntegerType, _, _) =>
      Some(Difference(real.children, Double.MaxValue))
    case Cast(long: Subtract, IntegerType, _, _) => differenceOf(long)
    case _ => None
  }

  def orderOf(comparator: LambdaFunction): Option[Order] = {
    val (left, right) = (comparator.arguments.head, comparator.arguments.last)
    def is(variable: NamedExpression)(e: Expression) = e match {
      case other: NamedLambdaVariable => other.exprId == variable.exprId
      case _ => false
    }
    val (compared, differences) = leavesOf(comparator.function)
    val lefts = compared
      .filter(key => key.exists(is(left)) && !key.exists(is(right)))
      .distinctBy(_.canonicalized)
    val sides = lefts.flatMap(key => Seq(key, key.transformUp { case e if is(left)(e) => right }))
    for {
      body <- bind(comparator.function, sides) if lefts.nonEmpty && lefts.size <= MaxKeys
      table = new Table(body, lefts.size)
      placements <- table.placements
    } yield {
      val keys = lefts.zip(placements).map { case (key, (descending, nullIsGreatest)) =>
        Key(LambdaFunction(key, Seq(left)), descending, nullIsGreatest)
      }
      def conditions(array: Expression) = {
        def values(key: Int) = ArrayTransform(array, keys(key).of)
        differences.map(d => lieWithin(values(indexIn(sides, d.operands.head) / 2), d.reach)) ++
          table.tie.filter(_ != 0).map(tiesAreHarmless(values(0), _))
      }
      Order(keys, conditions)
    }
  }

  /** The size of the list if the expression is not in it. */
  private def indexIn(list: Seq[Expression], e: Expression): Int =
    list.takeWhile(!_.semanticEquals(e)).size

  /** What a comparator compares, in the order written, and what it subtracts. */
  private def leavesOf(e: Expression): (Seq[Expression], Seq[Difference]) =
    (e, differenceOf(e)) match {
      case (_, Some(difference)) => (difference.operands, Seq(difference))
      case (_: BinaryComparison, _) => (e.children, Nil)
      case _ =>
        val (compared, differences) = e.children.map(leavesOf).unzip
        (compared.flatten, differences.flatten)
    }

  /**
   * The comparator over a row of ints that stand for the `sides`. Empty if its sign could depend on
   * more than which sides are null and which of each two is the greater.
   */
  private def bind(e: Expression, sides: Seq[Expression]): Option[Expression] = {
    def ofOneKey(operands: Seq[Expression]) = Some(operands.map(indexIn(sides, _)))
      .filter(found => found.forall(_ < sides.size) && found.map(_ / 2).distinct.size == 1)
      .map(_.map(BoundReference(_, IntegerType, nullable = true)))
    (e, differenceOf(e)) match {
      case (_, Some(difference)) =>
        ofOneKey(difference.operands).map(both => Subtract(both.head, both.last))
          .filter(_ => e.dataType == IntegerType)
      case (_: BinaryComparison | _: IsNull | _: IsNotNull, _) =>
        ofOneKey(e.children).map(e.withNewChildren)
      case (_: If | _: CaseWhen | _: And | _: Or | _: Not | _: UnaryMinus | _: Literal, _) =>
        Some(e.children.map(bind(_, sides))).filter(_.forall(_.nonEmpty))
          .map(children => e.withNewChildren(children.flatten))
      case _ => None
    }
  }

  /** A bound comparator's answers. */
  private final class Table(body: Expression, keyCount: Int) {
    private type Pair = (Option[Int], Option[Int])
    private type Placement = (Boolean, Option[Boolean])

    private val Same: Pair = (Some(0), Some(0))
    private val Ascending: Pair = (Some(0), Some(1))
    private val NullFirst: Pair = (None, Some(0))

    private def sign(pairs: Seq[Pair]): Option[Int] = {
      val sides = pairs.flatMap { case (left, right) => Seq(left, right).map(_.orNull[Any]) }
      Option(body.eval(InternalRow.fromSeq(sides))).map(_.asInstanceOf[Int]).map(Integer.signum)
    }

    private def signFor(key: Int, pair: Pair) = sign(Seq.fill(keyCount)(Same).updated(key, pair))

    /** What it says of equal elements. */
    val tie: Option[Int] = signFor(0, Same).filter(_ == 0 || keyCount == 1)

    /** For each key, whether it descends and whether its nulls are greatest. */
    def placements: Option[Seq[Placement]] = {
      val guess = (0 until keyCount).map { key =>
        val values = signFor(key, Ascending)
        (values.exists(_ > 0), signFor(key, NullFirst).filter(_ != 0).map(!values.contains(_)))
      }
      val withoutNulls = guess.map { case (descending, _) => (descending, None) }
      Seq(guess, withoutNulls).find(placements => tie.nonEmpty && explains(placements))
    }

    private def explains(placements: Seq[Placement]): Boolean = {
      val cases = placements.map { case (descending, nullIsGreatest) =>
        val less = if (descending) 1 else -1
        val nulls = nullIsGreatest.map(if (_) -less else less).toSeq.flatMap { first =>
          Seq(NullFirst -> first, NullFirst.swap -> -first, (None, None) -> 0)
        }
        Seq(Same -> 0, Ascending -> less, Ascending.swap -> -less) ++ nulls
      }
      cases.foldLeft(Seq(Seq.empty[(Pair, Int)]))((rows, key) => rows.flatMap(r => key.map(r :+ _)))
        .forall(row => sign(row.map(_._1)) == row.map(_._2).find(_ != 0).orElse(tie))
    }
  }

  private def lieWithin(keys: Expression, reach: Double): Expression = {
    val bounds = Seq(ArrayMax(keys), ArrayMin(keys)).map { bound =>
      Cast(if (bound.dataType == DateType) UnixDate(bound) else bound, DoubleType)
    }
    Coalesce(Seq(LessThan(Subtract(bounds.head, bounds.last), Literal(reach)), Literal(true)))
  }

  /** For a comparator that never answers zero. */
  private def tiesAreHarmless(keys: Expression, tie: Int): Expression = {
    val size = Size(keys, legacySizeOfNull = false)
    val distinct = EqualTo(Size(ArrayDistinct(keys), legacySizeOfNull = false), size)
    if (tie > 0) Or(LessThan(size, Literal(LeastMerged)), distinct) else distinct
  }
}
