package io.serac.spark.expressions

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types.IntegerType

/**
 * Recognizes the comparators of `array_sort` that order by one key, as the default does. Under such
 * a one every stable sort agrees with Spark's.
 */
private object Comparators {

  /** `key` is a lambda of one element. `nullIsGreatest` is empty if null keys have no one place. */
  final case class Order(key: LambdaFunction, descending: Boolean, nullIsGreatest: Option[Boolean])

  def orderOf(comparator: LambdaFunction): Option[Order] = {
    val (left, right) = (comparator.arguments.head, comparator.arguments.last)
    def is(variable: NamedExpression)(e: Expression) = e match {
      case other: NamedLambdaVariable => other.exprId == variable.exprId
      case _ => false
    }
    val compared = comparator.function.collect { case test: BinaryComparison => test.children }
    compared.flatten.find(key => key.exists(is(left)) && !key.exists(is(right))).flatMap { key =>
      val keys = Seq(key, key.transformUp { case e if is(left)(e) => right })
      def sign(values: Any*) = signOf(comparator.function, keys, values)
      // What a consistent comparator says of a lesser key and a greater one.
      def direction(low: Any, high: Any) = sign(low, high).filter { found =>
        found != 0 && sign(high, low).contains(-found) && sign(low, low).contains(0)
      }
      direction(0, 1).map { values =>
        Order(LambdaFunction(key, Seq(left)), values > 0, direction(null, 0).map(_ != values))
      }
    }
  }

  /**
   * The sign of a comparator's answer where its keys are two ints or nulls. Empty if that is null,
   * or could depend on more than which keys are null and which is the greater.
   */
  private def signOf(body: Expression, keys: Seq[Expression], values: Seq[Any]): Option[Int] = {
    def indexOf(e: Expression) = keys.indexWhere(_.semanticEquals(e))
    def isOrdinal(e: Expression): Boolean = e match {
      case _: BinaryComparison | _: IsNull | _: IsNotNull => e.children.forall(indexOf(_) >= 0)
      case _: If | _: CaseWhen | _: And | _: Or | _: Not | _: Literal =>
        e.children.forall(isOrdinal)
      case _ => false
    }
    Some(body)
      .filter(isOrdinal)
      .map(_.transformDown {
        case e if indexOf(e) >= 0 => Literal(values(indexOf(e)), IntegerType)
      })
      .flatMap(constant => Option(constant.eval()))
      .map(answer => Integer.signum(answer.asInstanceOf[Int]))
  }
}
