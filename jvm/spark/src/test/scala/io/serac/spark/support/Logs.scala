package io.serac.spark.support

import java.io.StringWriter

import org.apache.logging.log4j.{Level, LogManager}
import org.apache.logging.log4j.core.Logger
import org.apache.logging.log4j.core.appender.WriterAppender

object Logs {

  /** The warnings that a class logs while `body` runs. */
  def warnings(source: Class[_])(body: => Unit): String = {
    val text = new StringWriter
    val appender = WriterAppender.createAppender(null, null, text, "captured", false, true)
    val logger = LogManager.getLogger(source.getName).asInstanceOf[Logger]
    appender.start()
    logger.addAppender(appender)
    logger.setAdditive(false)
    logger.setLevel(Level.WARN)
    try body
    finally logger.removeAppender(appender)
    text.toString
  }
}
