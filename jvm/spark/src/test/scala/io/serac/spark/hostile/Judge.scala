package io.serac.spark.hostile

import scala.collection.mutable

import io.serac.spark.support.TestSession

sealed trait Verdict
case object Clean extends Verdict

/** Stock gave no answer, or nothing ran natively. */
final case class Void(why: String) extends Verdict

final case class Fault(what: String, evidence: String) extends Verdict

/**
 * Compares Serac with stock on one query, at two scales. `run` takes settings and a scale.
 *
 * A first look is cheap: stock gets 4 shuffle partitions, which only makes it faster, and the large
 * tables only if its small run leaves a doubt. A suspect's runs are then repeated with stock's
 * defaults, and the least of each measure counts.
 */
final class Judge(run: (Map[String, String], Int) => Run) {
  import Judge._

  private val quickStock = TestSession.Stock + (TestSession.Partitions -> "4")
  private val runs = mutable.Map.empty[(Map[String, String], Int), Run]

  private def serac(scale: Int) = first(TestSession.Lenient, scale)
  private def stock(scale: Int) = first(quickStock, scale)
  private def first(settings: Map[String, String], scale: Int) =
    runs.getOrElseUpdate((settings, scale), run(settings, scale))

  /** Looks for different answers and failures alone. */
  def answers(scale: Int): Verdict = {
    def evidence = s"at scale $scale\n  stock: ${stock(scale)}\n  Serac: ${serac(scale)}"
    (stock(scale).answer, serac(scale).answer) match {
      case (Left(why), _) => Void(s"stock: $why")
      case (_, Left(_)) => Fault(Fails, evidence)
      case (expected, actual) if expected != actual => Fault(Differs, evidence)
      case _ => if (serac(scale).isNative) Clean else Void("nothing is native")
    }
  }

  /**
   * Looks at costs too. `comparesLarge` asks for stock's answer on the large tables in any case.
   */
  def everything(comparesLarge: Boolean): Verdict = answers(Small) match {
    case Clean =>
      // Stock is no faster on more rows, so its small run bounds its large one.
      val isBeyondDoubt = serac(Large).answer.isRight && costs(serac, _ => stock(Small)).isEmpty
      val large = if (isBeyondDoubt && !comparesLarge) Clean else answers(Large)
      if (large != Clean || isBeyondDoubt || costs(serac, stock).isEmpty) large
      else measuredAgain(Repeats, serac, Map.empty)
    case other => other
  }

  private def measuredAgain(times: Int, ours: Int => Run, theirs: Map[Int, Run]): Verdict = {
    def again(settings: Map[String, String], before: Int => Option[Run]) =
      Seq(Small, Large).map { scale =>
        val next = run(settings, scale)
        scale -> before(scale).fold(next)(least(_, next))
      }.toMap
    val (serac, stock) =
      (again(TestSession.Lenient, ours.andThen(Some(_))), again(TestSession.Stock, theirs.get))
    costs(serac, stock).fold[Verdict](Clean) { what =>
      val lines =
        Seq(Small, Large).map(n => s"\n  stock x$n: ${stock(n)}\n  Serac x$n: ${serac(n)}")
      if (times > 1) measuredAgain(times - 1, serac, stock) else Fault(what, lines.mkString)
    }
  }

  private def least(one: Run, other: Run) = one.copy(
    seconds = one.seconds.min(other.seconds),
    taskSeconds = one.taskSeconds.min(other.taskSeconds),
    peakBytes = one.peakBytes.min(other.peakBytes))

  private def costs(serac: Int => Run, stock: Int => Run): Option[String] = {
    def outgrows(measure: Run => Double, floor: Double) = {
      def grows(engine: Int => Run) =
        measure(engine(Large)) > MostGrowth * measure(engine(Small)).max(floor)
      grows(serac) && !grows(stock)
    }
    // Stock starts with whole pages, which hide its growth.
    def endsLarger = serac(Large).peakBytes > 1.1 * stock(Large).peakBytes
    if (outgrows(_.peakBytes, LeastBytes) && endsLarger) Some(MemoryGrows)
    else if (outgrows(_.taskSeconds, LeastSeconds)) Some(TimeGrows)
    else Option.when(Seq(Small, Large).exists(n =>
      serac(n).seconds > MostRatio * stock(n).seconds))(Slower)
  }
}

object Judge {
  val Small = 1
  val Large = 10

  private val MostRatio = 1.5
  private val MostGrowth = 15
  private val Repeats = 3

  /**
   * Growth is taken from at least these: a task's start, and the unit in which memory is booked.
   */
  private val LeastSeconds = 0.01
  private val LeastBytes = 4.0 * (1 << 20)

  val Differs = "the answers differ"
  val Fails = "only Serac fails"
  val Slower = s"Serac takes over $MostRatio times stock's CPU"
  val TimeGrows = s"Serac's time grows over $MostGrowth-fold, and stock's does not"
  val MemoryGrows = s"Serac's memory grows over $MostGrowth-fold, and stock's does not"
}
