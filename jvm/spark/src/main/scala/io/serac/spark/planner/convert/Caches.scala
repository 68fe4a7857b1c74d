package io.serac.spark.planner.convert

import scala.collection.compat._

import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.columnar.InMemoryRelation
import org.apache.spark.sql.internal.{SQLConf, StaticSQLConf}

import io.serac.spark.Settings
import io.serac.spark.cache.CacheSerializer
import io.serac.spark.expressions.Types
import io.serac.spark.nodes.SeracCacheScanExec
import io.serac.spark.planner.{Availability, Switches}

/** Decides which cached tables the engine stores, and which scans of them it runs. */
private[spark] object Caches {

  /** Takes the settings under which the table is cached. */
  def whyNotStored(schema: Seq[Attribute], conf: SQLConf): Option[String] =
    if (!Settings.isOn(conf)) Some("it was cached while Serac was off")
    else {
      schema.map(_.dataType).find(!Types.isSupported(_))
        .map(t => s"the type ${t.simpleString} is not supported")
        .orElse(whyOff(conf))
    }

  /** For Spark's scan of a cached table, or its stage: the native scan, or why there is none. */
  def verdict(leaf: SparkPlan): Option[Either[String, SparkPlan]] =
    SeracCacheScanExec.scanBehind(leaf).filter(_ => Settings.isOn(leaf.conf)).map { scan =>
      whyNotNative(scan.relation).orElse(whyOff(leaf.conf)).toLeft(SeracCacheScanExec(leaf))
    }

  def isNative(leaf: SparkPlan): Boolean = verdict(leaf).exists(_.isRight)

  /** What a native table takes as flat values, once it has been filled. */
  def bytes(leaf: SparkPlan): Option[Long] = SeracCacheScanExec.scanBehind(leaf)
    .filter(scan => isNative(scan) && scan.isMaterialized)
    .map(_.relation.cacheBuilder.sizeInBytesStats.sum)

  private def whyNotNative(relation: InMemoryRelation): Option[String] =
    Option.unless(relation.cacheBuilder.serializer.isInstanceOf[CacheSerializer])(
      s"it was cached by another ${StaticSQLConf.SPARK_CACHE_SERIALIZER.key}"
    ).orElse(whyNotStored(relation.output, relation.cachedPlan.conf))

  private def whyOff(conf: SQLConf): Option[String] =
    Switches.whyOff(conf, "InMemoryTableScan", "CacheScan").orElse(Availability.whyNot)
}
