package io.serac.spark

import java.util.{Collections, Map => JavaMap}

import org.apache.spark.{SparkConf, SparkContext}
import org.apache.spark.api.plugin.{DriverPlugin, ExecutorPlugin, PluginContext, SparkPlugin}
import org.apache.spark.sql.serac.Internals

import io.serac.core.Engine
import io.serac.spark.stage.ExecutorState

/** What `spark.plugins` names. It installs [[SeracExtensions]] beside the user's own. */
final class SeracPlugin extends SparkPlugin {
  override def driverPlugin(): DriverPlugin = new DriverPlugin {
    override def init(spark: SparkContext, context: PluginContext): JavaMap[String, String] = {
      val key = "spark.sql.extensions"
      val conf = Internals.liveConf(spark)
      val extensions = conf.get(key, "").split(',').map(_.trim).filter(_.nonEmpty)
      conf.set(key, (extensions :+ classOf[SeracExtensions].getName).distinct.mkString(","))
      chooseLibraryFolder(conf)
      Collections.emptyMap()
    }
  }

  override def executorPlugin(): ExecutorPlugin = new ExecutorPlugin {
    override def init(context: PluginContext, extra: JavaMap[String, String]): Unit =
      chooseLibraryFolder(context.conf)

    override def shutdown(): Unit = ExecutorState.freeIdle()
  }

  private def chooseLibraryFolder(conf: SparkConf): Unit =
    conf.getOption(s"spark.${Engine.FOLDER_PROPERTY}")
      .foreach(System.setProperty(Engine.FOLDER_PROPERTY, _))
}
