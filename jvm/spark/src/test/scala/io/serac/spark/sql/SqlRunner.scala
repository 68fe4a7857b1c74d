package io.serac.spark.sql

import scala.collection.compat._
import scala.util.Try

import io.serac.spark.support.{OlderHost, TestSession}

/** Runs SQL files. As a program it runs those whose names contain any of its arguments, or all. */
object SqlRunner {

  /**
   * Returns one error for each statement that fails, from its first failing run. Each also runs
   * with spilling forced, and under the default planner: a query at once, and a write in further
   * passes, as it cannot always be repeated.
   */
  def run(file: SqlFile): Seq[AssertionError] = {
    val spilled = Rerun.named("spill")
    val setsPartitions = file.statements.exists(_.sql.startsWith(s"SET ${TestSession.Partitions}"))
    val planned = if (setsPartitions) Nil else Seq(Rerun.DefaultPlanner)
    val first = pass(file) { statement =>
      val spills = statement.reruns.containsSlice(Rerun.named("spill-seldom"))
      val unasked = if (statement.isWrite) Nil else if (spills) planned else spilled ++ planned
      Rerun.AsWritten +: statement.reruns ++: unasked
    }
    if (first.nonEmpty || !file.statements.exists(_.isWrite)) first
    else (spilled ++ planned).flatMap(rerun => pass(file)(s => if (s.isWrite) Seq(rerun) else Nil))
  }

  private def pass(file: SqlFile)(runs: Statement => Seq[Rerun]): Seq[AssertionError] = {
    val statements = file.statements
    val sessions = Seq.fill(if (statements.exists(_.isWrite)) 2 else 1)(TestSession.fresh())
    val twins = Twins(sessions.head, sessions.last)
    statements.flatMap { statement =>
      def describe(error: Throwable, rerun: Rerun) = new AssertionError(
        s"${file.name}:${statement.line} $rerun\n${statement.sql}\n${error.getMessage}",
        error)
      if (statement.isChecked) {
        val check =
          if (statement.isWrite) new WriteCheck(twins, statement)
          else new QueryCheck(twins, statement)
        runs(statement).distinct.iterator
          .flatMap(rerun => Try(check.run(rerun)).failed.toOption.map(describe(_, rerun)))
          .nextOption()
      } else {
        Try(sessions.foreach(TestSession.setUp(_, statement.sql))).failed.toOption
          .flatMap { error =>
            if (OlderHost.isRunning) OlderHost.skip(s"$error")
            Option.unless(OlderHost.isRunning)(describe(error, Rerun.AsWritten))
          }
      }
    }
  }

  def main(arguments: Array[String]): Unit = {
    val files = SqlFile.matching(if (arguments.isEmpty) Seq("") else arguments.toSeq)
    val failures = files.map { file =>
      println(s"== ${file.name}")
      val errors = Try(run(file)).fold(Seq(_), identity)
      for (error <- errors) {
        println(s"FAILED ${error.getMessage}")
        if (sys.props.contains("serac.traces")) {
          error.printStackTrace(System.out)
        }
        println()
      }
      errors.size
    }.sum
    println(s"$failures failures in ${files.size} files")
    sys.exit(if (failures == 0) 0 else 1)
  }
}
