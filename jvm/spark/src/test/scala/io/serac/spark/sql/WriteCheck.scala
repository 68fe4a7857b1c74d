package io.serac.spark.sql

import scala.collection.compat._
import scala.jdk.CollectionConverters._
import scala.util.Using
import scala.util.matching.Regex

import org.apache.iceberg.spark.Spark3Util
import org.apache.spark.sql.{AnalysisException, SparkSession}

import io.serac.spark.{FallbackException, Settings}
import io.serac.spark.support.Checks._
import io.serac.spark.support.{Failure, OlderHost, Outcome, Plans, TestSession, WritePlan, Writes}

/** Runs a write on each engine's own tables, and compares those as stock reads them. */
final class WriteCheck(twins: Twins, write: Statement) extends StatementCheck(twins.serac, write) {

  /**
   * Those of a snapshot's totals that depend on the writer, or on how tasks were cut. Forced spills
   * make tiny row groups, hence more tasks and files, so copy-on-write then copies fewer rows.
   */
  private def incidental(rerun: Rerun) =
    if (rerun.settings.contains(Settings.SpillThreshold.key))
      "size|files|manifests|(added|deleted)-records|rows-copied".r
    else "size|files|manifests".r

  override def run(rerun: Rerun): Unit = {
    val stock = Outcome.of(twins.stock, write.sql, TestSession.Stock ++ rerun.settings)
    stock match {
      case failure: Failure
          if OlderHost.isRunning &&
            (!write.has("error") || failure.error.isInstanceOf[AnalysisException]) =>
        OlderHost.skip(s"${failure.error}")
      case _ => compareWith(stock, rerun)
    }
  }

  private def compareWith(stock: Outcome, rerun: Rerun): Unit = {
    if (write.has("fallback")) {
      val strict = Outcome.of(twins.serac, write.sql, TestSession.Strict ++ rerun.settings)
      val refusal = failed("strict mode", strict)
      check(refusal.causes.exists(_.isInstanceOf[FallbackException]), refusal.messages)
    }
    lazy val serac = onSerac(rerun)
    val plans = Writes.capture(twins.serac)(serac)
    expectedCondition(rerun, stock) match {
      case Some(condition) => checkFailure(condition, stock, serac)
      case None =>
        succeeded("stock", stock)
        succeeded("Serac", serac)
    }
    check(plans.nonEmpty, "nothing was written")
    if (!fellBack && (write.has("mixed") || !write.has("fallback"))) plans.foreach(checkNative)
    if (rerun == Rerun.AsWritten) checkPlan(plans.map(plan => Plans.text(plan.nodes)).mkString)
    write.arguments("write").foreach(compare(_, incidental(rerun)))
  }

  private def checkNative(plan: WritePlan): Unit = {
    check(plan.isNative, s"Spark wrote this:\n${plan.root}")
    check(mode != TestSession.Strict || !plan.hasTransition, s"rows are converted:\n${plan.root}")
  }

  private def compare(name: String, ignored: Regex): Unit = {
    val sql = s"SELECT * FROM ice.db.$name"
    def rows(spark: SparkSession) = succeeded("stock", Outcome.of(spark, sql, TestSession.Stock))
    val table = s"ice.db.${name.takeWhile(_ != '.')}"
    def lines(spark: SparkSession) = metadata(spark, table, ignored)
    lines(twins.stock).zipAll(lines(twins.serac), "", "").foreach {
      case (stock, serac) => check(stock == serac, s"stock has $stock\nSerac has $serac")
    }
    sameAnswer(sql, rows(twins.stock), rows(twins.serac))
  }

  /** A line for each snapshot, and for each partition's rows under each sort order. */
  private def metadata(spark: SparkSession, name: String, ignored: Regex): Seq[String] = {
    val table = Spark3Util.loadIcebergTable(spark, name)
    val snapshots = table.snapshots.asScala.toSeq.map { snapshot =>
      val totals =
        snapshot.summary.asScala.filterNot(entry => ignored.findFirstIn(entry._1).isDefined)
      s"${snapshot.operation} ${totals.toSeq.sorted.mkString(" ")}"
    }
    val tasks = Using.resource(table.newScan.planFiles)(_.asScala.toVector)
    for (deletes <- tasks.flatMap(_.deletes.asScala)) {
      val length = table.io.newInputFile(deletes.location).getLength
      check(length == deletes.fileSizeInBytes, s"${deletes.location} has $length bytes")
    }
    val counts = tasks.groupMapReduce { task =>
      (task.spec.specId, task.spec.partitionToPath(task.partition), task.file.sortOrderId)
    }(_.file.recordCount)(_ + _)
    snapshots ++ counts.map(_.toString).toSeq.sorted
  }
}
