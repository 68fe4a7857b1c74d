package io.serac.spark.cluster

import scala.collection.compat._
import scala.jdk.CollectionConverters._

import org.apache.spark.shuffle.serac.RemoteShuffleManager
import org.junit.jupiter.api.{AfterAll, DynamicTest, Tag, TestFactory, TestInstance}
import org.junit.jupiter.api.Assertions.assertEquals

import io.serac.spark.TpchTables
import io.serac.spark.support.TestSession

/** Runs [[ClusterJob]]'s scenarios on a standalone cluster. `make stress` runs this. */
@Tag("long")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ClusterTest {
  private val cluster = new StandaloneCluster
  private val spark = TestSession.fresh()
  TpchTables.create(spark)

  @AfterAll
  def stop(): Unit = cluster.close()

  @TestFactory
  def faults(): java.util.List[DynamicTest] =
    application(Map.empty)("skew", "retries", "lost files", "damaged blocks", "killed executors")

  @TestFactory
  def speculation(): java.util.List[DynamicTest] = cluster.withSecondHost(application(Map(
    "spark.speculation" -> "true",
    "spark.speculation.quantile" -> "0.5",
    "spark.speculation.efficiency.enabled" -> "false"))("stragglers"))

  @TestFactory
  def dynamicAllocation(): java.util.List[DynamicTest] = application(Map(
    "spark.shuffle.service.enabled" -> "true",
    "spark.dynamicAllocation.enabled" -> "true",
    "spark.dynamicAllocation.shuffleTracking.enabled" -> "false",
    "spark.dynamicAllocation.executorIdleTimeout" -> "3s"
  ))("idle executors")

  @TestFactory
  def encryption(): java.util.List[DynamicTest] =
    application(Map("spark.io.encryption.enabled" -> "true"))(
      "skew",
      "spills",
      "lost files",
      "damaged blocks")

  @TestFactory
  def remoteShuffle(): java.util.List[DynamicTest] = application(Map(
    "spark.shuffle.manager" -> classOf[RemoteShuffleManager].getName,
    RemoteShuffleManager.Folder -> TestSession.newFolder().toString))("skew", "remote blocks")

  private def application(settings: Map[String, String])(scenarios: String*) = {
    val warehouse = TestSession.Warehouse -> spark.conf.get(TestSession.Warehouse)
    val results =
      cluster.home.submit(ClusterJob, cluster.settings ++ settings + warehouse, scenarios)
    scenarios.lazyZip(results).map { (name, result) =>
      DynamicTest.dynamicTest(name, () => assertEquals(ClusterJob.Passed, result))
    }.asJava
  }
}
