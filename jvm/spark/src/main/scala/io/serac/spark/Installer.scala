package io.serac.spark

import java.util.{Collections, Map => JavaMap}

import scala.jdk.CollectionConverters._
import scala.jdk.OptionConverters._

import org.apache.spark.{SparkConf, SparkContext}
import org.apache.spark.api.plugin.{DriverPlugin, ExecutorPlugin, PluginContext, SparkPlugin}
import org.apache.spark.sql.execution.columnar.SeracCacheChoice
import org.apache.spark.sql.internal.StaticSQLConf
import org.apache.spark.sql.serac.{ClusterSize, Internals, Linkage}
import org.slf4j.LoggerFactory

import io.serac.core.Library
import io.serac.spark.cache.CacheSerializer
import io.serac.spark.stage.ExecutorState

/** Installs [[SeracExtensions]] beside the user's own, once SeracPlugin has checked versions. */
final class Installer extends SparkPlugin {
  private val log = LoggerFactory.getLogger(getClass)

  override def driverPlugin(): DriverPlugin = new DriverPlugin {
    override def init(spark: SparkContext, context: PluginContext): JavaMap[String, String] = {
      ExecutorReports.current = new ExecutorReports(ClusterSize.startsExecutors(spark))
      Linkage.whyNot match {
        case Some(reason) => log.warn(s"Serac is off: $reason")
        case None => install(Internals.liveConf(spark))
      }
      Collections.emptyMap()
    }

    override def receive(message: Any): AnyRef = {
      val failure = message.asInstanceOf[Option[String]]
      failure.foreach(cause => log.warn(s"Serac is off: $cause"))
      ExecutorReports.current.add(failure)
      failure
    }

    override def shutdown(): Unit = SeracCacheChoice.forget()
  }

  override def executorPlugin(): ExecutorPlugin = new ExecutorPlugin {
    override def init(context: PluginContext, extra: JavaMap[String, String]): Unit =
      if (context.executorID != Installer.DriverId) {
        context.ask(loadEngine(context.conf).map(s"on executor ${context.executorID}, " + _)): Unit
      }

    override def shutdown(): Unit = ExecutorState.freeIdle()
  }

  private def install(conf: SparkConf): Unit = {
    val key = "spark.sql.extensions"
    val extensions = conf.get(key, "").split(',').map(_.trim).filter(_.nonEmpty)
    conf.set(key, (extensions :+ classOf[SeracExtensions].getName).distinct.mkString(","))
    conf.setIfMissing(StaticSQLConf.SPARK_CACHE_SERIALIZER.key, classOf[CacheSerializer].getName)
    SeracCacheChoice.forget()
    loadEngine(conf): Unit
  }

  private def loadEngine(conf: SparkConf): Option[String] = {
    conf.getOption(Settings.LibraryFolder.key)
      .foreach(System.setProperty(Library.FOLDER_PROPERTY, _))
    Library.load(Internals.localFolders(conf).asJava).toScala
  }
}

private object Installer {

  /** What the one executor of a local application is called. */
  private val DriverId = "driver"
}
