package org.apache.spark.sql.serac

import scala.collection.mutable

import org.apache.spark.SparkFirehoseListener
import org.apache.spark.scheduler.SparkListenerEvent
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.execution.QueryExecution
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd

/** Listens to the application, whichever of its sessions does the work. */
object Events {

  /** Runs `body`, and returns once all listeners have heard what it did. */
  def during(spark: SparkSession)(body: => Any): Seq[SparkListenerEvent] = {
    val bus = spark.sparkContext.listenerBus
    val events = mutable.Buffer.empty[SparkListenerEvent]
    val listener = new SparkFirehoseListener {
      override def onEvent(event: SparkListenerEvent): Unit = events += event
    }
    bus.waitUntilEmpty()
    bus.addToSharedQueue(listener)
    try {
      body
      bus.waitUntilEmpty()
    } finally bus.removeListener(listener)
    events.toList
  }

  /** The queries and commands that ended, nested ones included. */
  def executions(events: Seq[SparkListenerEvent]): Seq[QueryExecution] =
    events.collect { case end: SparkListenerSQLExecutionEnd => end.qe }
}
