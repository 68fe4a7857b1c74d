package io.serac.spark.nodes

import scala.collection.compat._
import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types._

import io.serac.proto
import io.serac.spark.expressions.{ExpressionSerializer, Functions}

/** One side's part in a comparison between a join's sides, as `Bound` in plan.proto. */
final case class JoinBound(
    value: Expression,
    waivers: Seq[Expression],
    buildIsGreater: Boolean,
    strict: Boolean) {

  def map(change: Expression => Expression): JoinBound =
    copy(value = change(value), waivers = waivers.map(change))

  /** Spark's AND goes on after a null, so a later operand may yet fail. */
  private[nodes] def passingNulls: JoinBound =
    copy(waivers = IsNull(value) +: waivers.map(test => Not(EqualNullSafe(test, Literal(false)))))

  private def message(serializer: ExpressionSerializer): proto.Bound = {
    val bound = proto.Bound.newBuilder().setValue(serializer(value, Nil))
    waivers.reduceOption(Or).foreach(test => bound.setWaived(serializer(test, Nil)))
    bound.setBuildIsGreater(buildIsGreater).setStrict(strict).build()
  }
}

object JoinBound {
  def messages(
      serializer: ExpressionSerializer,
      bounds: Seq[JoinBound]): java.lang.Iterable[proto.Bound] =
    bounds.map(_.message(serializer)).toList.asJava
}

/**
 * Up to two comparisons by which the engine finds a join's pairs. Each side is bound to its own
 * columns. `leavesFailures` says that another part of the condition can fail.
 */
final case class JoinBounds(probe: Seq[JoinBound], build: Seq[JoinBound], leavesFailures: Boolean)

object JoinBounds extends PredicateHelper {

  /** Bounds the search for the best two. */
  private val MostComparisons = 16

  /** A comparison that the condition's part number `place` implies. */
  private final case class Found(place: Int, probe: JoinBound, build: JoinBound)

  /**
   * The best bounds of a condition over `probeWidth` probe columns and then the build side's. No
   * part that can fail is ever skipped for a later one.
   */
  def of(condition: Option[Expression], probeWidth: Int): JoinBounds = {
    val parts = condition.filter(_.deterministic).toIndexedSeq.flatMap(splitConjunctivePredicates)
    val found = parts.iterator.zipWithIndex
      .flatMap { case (part, place) => new Reader(probeWidth, place).read(part) }
      .take(MostComparisons).toList
    lazy val failing = parts.indices.filter(place => Functions.canFail(parts(place)))
    def othersFailing(chosen: Seq[Found]) = failing.filterNot(chosen.map(_.place).contains)
    val allowed = (found.combinations(2).toList ++ found.map(List(_)))
      .filter(chosen => othersFailing(chosen).forall(_ > chosen.map(_.place).max))
    val best = allowed.maxByOption(merit).getOrElse(Nil)
    val passesNulls = best.nonEmpty && othersFailing(best).nonEmpty
    def finished(bound: JoinBound) = if (passesNulls) bound.passingNulls else bound
    val ownColumns = (_: Expression).transformUp { case column: BoundReference =>
      column.copy(ordinal = column.ordinal - probeWidth)
    }
    JoinBounds(
      best.map(chosen => finished(chosen.probe)),
      best.map(chosen => finished(chosen.build).map(ownColumns)),
      passesNulls)
  }

  /** Two ends of one range leave the fewest pairs. */
  private def merit(chosen: Seq[Found]): Int = chosen match {
    case Seq(first, second) if first.build.buildIsGreater != second.build.buildIsGreater =>
      def share(side: Found => JoinBound) =
        SeracExec.columnsOf(Seq(side(first).value))
          .exists(SeracExec.columnsOf(Seq(side(second).value)).contains)
      if (share(_.probe) || share(_.build)) 5
      else if (first.build.value.dataType == second.build.value.dataType) 4
      else 3
    case _ => chosen.size
  }

  private final class Reader(probeWidth: Int, place: Int) {

    /** Takes a comparison, perhaps in an OR with tests of one side, such as `b.until IS NULL`. */
    def read(part: Expression): Seq[Found] = {
      val (waivers, others) = splitDisjunctivePredicates(part).partition(isOnBuildSide(_).isDefined)
      val (ofBuild, ofProbe) = waivers.partition(isOnBuildSide(_).contains(true))
      val implied = others match {
        case Seq(AsInequality(written)) => (written +: Differences.implied(written)).flatMap(found)
        case _ => Nil
      }
      if (implied.isEmpty || !Functions.isNative(part) || waivers.exists(Functions.canFail)) Nil
      else {
        implied.map(f =>
          f.copy(probe = f.probe.copy(waivers = ofProbe), build = f.build.copy(waivers = ofBuild)))
      }
    }

    private def found(inequality: Inequality): Option[Found] = {
      import inequality.{greater, less, strict}
      (isOnBuildSide(less), isOnBuildSide(greater)) match {
        case (Some(lessIsBuilt), Some(buildIsGreater))
            if lessIsBuilt != buildIsGreater && isFlat(less.dataType) &&
              less.dataType == greater.dataType && Seq(less, greater).forall(Functions.isNative) =>
          def bound(value: Expression) = JoinBound(value, Nil, buildIsGreater, strict)
          val (probe, build) = if (buildIsGreater) (less, greater) else (greater, less)
          Some(Found(place, bound(probe), bound(build)))
        case _ => None
      }
    }

    /** None if an expression names both sides, or neither. */
    private def isOnBuildSide(e: Expression): Option[Boolean] =
      SeracExec.columnsOf(Seq(e)).map(_ >= probeWidth).distinct match {
        case Seq(side) => Some(side)
        case _ => None
      }
  }

  private def isFlat(dataType: DataType): Boolean = dataType match {
    case _: NumericType | _: DayTimeIntervalType | _: YearMonthIntervalType => true
    case DateType | TimestampType | TimestampNTZType | StringType | BinaryType => true
    case _ => false
  }
}
