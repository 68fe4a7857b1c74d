package io.serac.spark.cluster

import java.util.concurrent.ConcurrentLinkedQueue

import scala.jdk.CollectionConverters._

import org.apache.spark.scheduler.{SparkListener, SparkListenerTaskEnd}
import org.apache.spark.shuffle.serac.Drivers
import org.apache.spark.sql.SparkSession

/** Watches tasks end. */
object Events {

  /** Returns the tasks that ended during `body`, each of which `react` has seen. */
  def during(spark: SparkSession, react: SparkListenerTaskEnd => Unit = _ => ())(
      body: => Any): Seq[SparkListenerTaskEnd] = {
    val ends = new ConcurrentLinkedQueue[SparkListenerTaskEnd]
    val listener = new SparkListener {
      override def onTaskEnd(end: SparkListenerTaskEnd): Unit = {
        ends.add(end)
        react(end)
      }
    }
    Drivers.deliverEvents(spark.sparkContext)
    spark.sparkContext.addSparkListener(listener)
    try {
      body
      Drivers.deliverEvents(spark.sparkContext)
    } finally spark.sparkContext.removeSparkListener(listener)
    ends.asScala.toSeq
  }
}
