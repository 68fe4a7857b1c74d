package io.serac.spark.support

import java.io.File
import java.nio.file.{Files, Path}
import java.util.concurrent.TimeUnit
import java.util.spi.ToolProvider

import scala.jdk.CollectionConverters._

/** An installation of Spark without Serac or Iceberg, from which its programs can be started. */
final class SparkHome(withIceberg: Boolean = true) {
  val folder: Path = TestSession.newFolder()

  private val root = TestSession.Root
  private val (iceberg, sparkJars) =
    Files.readString(root.resolve("build/spark-4.1.classpath")).trim
      .split(File.pathSeparator).toSeq.partition(_.contains("iceberg-spark-runtime"))
  private val jars = Files.createDirectory(folder.resolve("jars"))
  sparkJars.map(Path.of(_)).foreach { jar =>
    Files.createSymbolicLink(jars.resolve(jar.getFileName), jar)
  }

  private val application = TestSession.ApplicationSettings.filter { case (key, value) =>
    withIceberg || !(key.contains(".ice.") || value.contains("iceberg"))
  }

  private lazy val testClasses = {
    val jar = folder.resolve("job.jar")
    val classes = Path.of(getClass.getProtectionDomain.getCodeSource.getLocation.toURI)
    val status = ToolProvider.findFirst("jar").get
      .run(System.out, System.err, "cf", jar.toString, "-C", classes.toString, ".")
    Checks.check(status == 0, "the tests' classes could not be packed")
    jar
  }

  /** Starts Java with Spark's jars and these arguments. All its output goes to `log`. */
  def start(log: Path, arguments: Seq[String]): Process = {
    val java = Seq(ProcessHandle.current.info.command.get, "-Xmx1g", "-XX:TieredStopAtLevel=1") ++
      Seq(s"@${root.resolve("scripts/spark-jvm.options")}", "-cp", s"$jars/*")
    val builder = new ProcessBuilder((java ++ arguments).asJava)
    builder.environment.putAll(Map(
      "SPARK_HOME" -> folder.toString,
      "SPARK_SCALA_VERSION" -> "2.13",
      "SPARK_LOCAL_IP" -> "127.0.0.1",
      "SPARK_LOCAL_DIRS" -> folder.resolve("local").toString
    ).asJava)
    builder.redirectErrorStream(true).redirectOutput(log.toFile).start()
  }

  /**
   * Submits one of the tests' programs, with Serac and Iceberg only on `--jars`. Returns the line
   * starting with `@` that it printed for each argument.
   */
  def submit(
      program: AnyRef,
      settings: Map[String, String],
      arguments: Seq[String]): Seq[String] = {
    val log = Files.createTempFile(folder, "application", ".log")
    val process = start(
      log,
      Seq("org.apache.spark.deploy.SparkSubmit", "--jars") ++
        Seq((iceberg.filter(_ => withIceberg) :+
          root.resolve("dist/serac-spark-4.1.jar").toString).mkString(",")) ++
        (application ++ TestSession.Strict ++ settings).toSeq
          .flatMap { case (key, value) => Seq("--conf", s"$key=$value") } ++
        Seq("--class", program.getClass.getName.stripSuffix("$"), testClasses.toString) ++ arguments
    )
    val ended =
      try process.waitFor(10, TimeUnit.MINUTES)
      finally process.destroyForcibly()
    val lines = Files.readAllLines(log).asScala.toSeq
    val results = lines.filter(_.startsWith("@ "))
    Checks.check(
      ended && process.exitValue == 0 && results.size == arguments.size,
      (results ++ lines.takeRight(60)).mkString("the application failed:\n", "\n", ""))
    results
  }
}
