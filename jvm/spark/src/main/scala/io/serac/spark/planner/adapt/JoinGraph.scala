package io.serac.spark.planner.adapt

import scala.collection.compat._
import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.Inner
import org.apache.spark.sql.catalyst.plans.logical.{Join, LogicalPlan, Project}

/** An order of joining. `inputs`, here and below, is a set with one bit for each input. */
private[planner] sealed trait JoinTree {
  def inputs: Int
}

private[planner] object JoinTree {
  final case class Input(index: Int) extends JoinTree {
    override def inputs: Int = 1 << index
  }

  final case class Pair(left: JoinTree, right: JoinTree) extends JoinTree {
    override val inputs: Int = left.inputs | right.inputs
  }
}

/** An expression over one input that a join compares for equality. */
private[planner] final case class Key(input: Int, expression: Expression)

/** Keys that are all equal, so that any two of their inputs can be joined. */
private[planner] final case class KeyClass(keys: Seq[Key]) {
  val inputs: Int = keys.map(1 << _.input).reduce(_ | _)

  def within(set: Int): Seq[Key] = keys.filter(key => (set & (1 << key.input)) != 0)
}

/** A join condition that is not an equality of keys. */
private[planner] final case class Residual(inputs: Int, condition: Expression)

/** A tree of inner joins, taken apart. */
private[planner] final case class JoinGraph(
    inputs: IndexedSeq[LogicalPlan],
    joins: Seq[Join],
    classes: Seq[KeyClass],
    residuals: Seq[Residual],
    written: JoinTree)

private[planner] object JoinGraph extends PredicateHelper {

  /** The search takes time in 3 to the power of this. */
  val MaxInputs: Int = 12

  /** Matches an inner join, also under projections that only drop or move columns. */
  object InnerJoin {
    def unapply(plan: LogicalPlan): Option[Join] = plan match {
      case join: Join if join.joinType == Inner => Some(join)
      case Project(columns, child) if columns.forall(_.isInstanceOf[Attribute]) => unapply(child)
      case _ => None
    }
  }

  /** None if the tree has too many inputs. */
  def of(root: Join): Option[JoinGraph] = {
    val inputs = mutable.ArrayBuffer.empty[LogicalPlan]
    val joins = mutable.ArrayBuffer.empty[Join]
    def visit(plan: LogicalPlan): JoinTree = plan match {
      case InnerJoin(join) =>
        joins += join
        JoinTree.Pair(visit(join.left), visit(join.right))
      case input =>
        inputs += input
        JoinTree.Input(inputs.size - 1)
    }
    val written = visit(root)
    Option.when(inputs.size <= MaxInputs)(connect(inputs.toIndexedSeq, joins.toSeq, written))
  }

  private def connect(
      inputs: IndexedSeq[LogicalPlan],
      joins: Seq[Join],
      written: JoinTree): JoinGraph = {
    def readers(expression: Expression): Seq[Int] =
      inputs.indices.filter(index => expression.references.exists(inputs(index).outputSet.contains))
    def asKeys(condition: Expression): Option[Seq[Key]] = condition match {
      case EqualTo(left, right) =>
        (readers(left), readers(right)) match {
          case (Seq(one), Seq(other)) if one != other =>
            Some(Seq(Key(one, left), Key(other, right)))
          case _ => None
        }
      case _ => None
    }
    val conditions = joins.flatMap(_.condition).flatMap(splitConjunctivePredicates)
    val (residuals, equalities) = conditions.partitionMap { condition =>
      asKeys(condition).toRight(Residual(readers(condition).map(1 << _).sum, condition))
    }
    JoinGraph(inputs, joins, equalities.foldLeft(Seq.empty[KeyClass])(merge), residuals, written)
  }

  private def merge(classes: Seq[KeyClass], equal: Seq[Key]): Seq[KeyClass] = {
    val (touched, others) = classes.partition { keyClass =>
      keyClass.keys.exists(key => equal.exists(_.expression.semanticEquals(key.expression)))
    }
    others :+ KeyClass((touched.flatMap(_.keys) ++ equal).distinctBy(_.expression.canonicalized))
  }
}
