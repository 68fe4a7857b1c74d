package io.serac.spark

import java.util.{Collections, Map => JavaMap}

import org.apache.spark.{SparkConf, SparkContext}
import org.apache.spark.api.plugin.{DriverPlugin, ExecutorPlugin, PluginContext, SparkPlugin}
import org.apache.spark.sql.serac.{Internals, Linkage}
import org.slf4j.LoggerFactory

import io.serac.core.Engine
import io.serac.spark.stage.ExecutorState

/** Installs [[SeracExtensions]] beside the user's own, once SeracPlugin has checked versions. */
final class Installer extends SparkPlugin {
  override def driverPlugin(): DriverPlugin = new DriverPlugin {
    override def init(spark: SparkContext, context: PluginContext): JavaMap[String, String] = {
      Linkage.whyNot match {
        case Some(reason) => LoggerFactory.getLogger(getClass).warn(s"Serac is off: $reason")
        case None => install(Internals.liveConf(spark))
      }
      Collections.emptyMap()
    }
  }

  override def executorPlugin(): ExecutorPlugin = new ExecutorPlugin {
    override def init(context: PluginContext, extra: JavaMap[String, String]): Unit =
      chooseLibraryFolder(context.conf)

    override def shutdown(): Unit = ExecutorState.freeIdle()
  }

  private def install(conf: SparkConf): Unit = {
    val key = "spark.sql.extensions"
    val extensions = conf.get(key, "").split(',').map(_.trim).filter(_.nonEmpty)
    conf.set(key, (extensions :+ classOf[SeracExtensions].getName).distinct.mkString(","))
    chooseLibraryFolder(conf)
  }

  private def chooseLibraryFolder(conf: SparkConf): Unit =
    conf.getOption(Settings.LibraryFolder.key)
      .foreach(System.setProperty(Engine.FOLDER_PROPERTY, _))
}
