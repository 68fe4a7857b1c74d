package io.serac.spark.cluster

import java.net.{InetAddress, ServerSocket}

import scala.util.Using

import io.serac.spark.support.SparkHome

/** Spark's master and a worker on loopback, with two executors and the external shuffle service. */
final class StandaloneCluster extends AutoCloseable {
  val home = new SparkHome

  private val (masterPort, servicePort) =
    Using.resources(freePort(), freePort())((one, other) => (one.getLocalPort, other.getLocalPort))
  private val FirstHost = "127.0.0.1"
  private val url = s"spark://$FirstHost:$masterPort"

  private val daemons = Seq(
    daemon("master.Master", FirstHost, "--port", masterPort.toString),
    worker(FirstHost, cores = 2))

  /** What an application needs to run here. */
  val settings: Map[String, String] = Map(
    "spark.master" -> url,
    "spark.executor.cores" -> "1",
    "spark.executor.extraJavaOptions" -> "-XX:TieredStopAtLevel=1",
    "spark.shuffle.service.port" -> servicePort.toString,
    "spark.shuffle.io.maxRetries" -> "0",
    "spark.locality.wait" -> "0",
    // Shuffle files must not vanish while a scenario harms them.
    "spark.cleaner.referenceTracking" -> "false",
    "spark.stage.maxConsecutiveAttempts" -> "20",
    "spark.sql.shuffle.partitions" -> "4"
  )

  private def freePort() = new ServerSocket(0, 1, InetAddress.getLoopbackAddress)

  /**
   * Adds an executor under another loopback address, since Spark speculates only on other hosts.
   */
  def withSecondHost[T](body: => T): T = {
    val second = worker("127.0.0.2", cores = 1)
    try body
    finally stop(second)
  }

  private def worker(host: String, cores: Int) =
    daemon("worker.Worker", host, "--cores", cores.toString, "--memory", "2g", url)

  private def daemon(name: String, host: String, arguments: String*) = home.start(
    home.folder.resolve(s"$name-$host.log"),
    Seq(
      "-Dspark.master.rest.enabled=false",
      "-Dspark.deploy.maxExecutorRetries=-1",
      s"-Dspark.shuffle.service.enabled=${host == FirstHost}",
      s"-Dspark.shuffle.service.port=$servicePort",
      s"org.apache.spark.deploy.$name"
    ) ++ Seq("--host", host, "--webui-port", "0") ++ arguments
  )

  override def close(): Unit = daemons.foreach(stop)

  private def stop(daemon: Process): Unit = {
    daemon.descendants.forEach(_.destroyForcibly())
    daemon.destroyForcibly().waitFor()
  }
}
