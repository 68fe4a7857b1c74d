package io.serac.spark.support

import java.nio.file.{Files, Path}

import org.apache.spark.network.util.JavaUtils
import org.apache.spark.sql.SparkSession

/** The one Spark application that the tests share. */
object TestSession {
  val Root = Path.of(sys.props.getOrElse("serac.root", "."))
  val Stock = Map("spark.serac.enabled" -> "false")
  val Lenient = Map("spark.serac.enabled" -> "true", "spark.serac.strict" -> "false")
  val Strict = Map("spark.serac.enabled" -> "true", "spark.serac.strict" -> "true")
  val Partitions = "spark.sql.shuffle.partitions"

  /** As a value in [[withSettings]], removes the setting. */
  val Unset = "(unset)"
  val Warehouse = "spark.sql.catalog.ice.warehouse"

  /** What any application needs to use Serac and the catalog `ice`, but for its warehouse. */
  val ApplicationSettings = Map(
    "spark.master" -> "local[2]",
    "spark.driver.host" -> "127.0.0.1",
    "spark.ui.enabled" -> "false",
    "spark.plugins" -> "io.serac.spark.SeracPlugin",
    "spark.sql.extensions" -> "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
    "spark.sql.catalog.ice" -> "org.apache.iceberg.spark.SparkCatalog",
    "spark.sql.catalog.ice.type" -> "hadoop",
    "spark.sql.ansi.enabled" -> "true",
    "spark.sql.session.timeZone" -> "UTC",
    "spark.sql.datetime.java8API.enabled" -> "true"
  )

  private lazy val scratch = {
    val folder = Files.createTempDirectory("serac-test")
    sys.addShutdownHook(JavaUtils.deleteRecursively(folder.toFile))
    folder
  }

  private lazy val shared = SparkSession.builder()
    .config(ApplicationSettings)
    .config("spark.sql.warehouse.dir", newFolder().toString)
    // Otherwise tasks ask the driver for each class that generated code might name.
    .config("spark.sql.artifact.isolation.enabled", "false")
    .getOrCreate()

  def newFolder(): Path = Files.createTempDirectory(scratch, "folder")

  /** A session with its own settings, in the namespace `ice.db` of an empty warehouse. */
  def fresh(): SparkSession = {
    val spark = shared.newSession()
    SparkSession.setActiveSession(spark)
    spark.conf.set(Warehouse, newFolder().toString)
    spark.conf.set(Partitions, "2")
    setUp(spark, "CREATE NAMESPACE ice.db", "USE ice.db")
    spark
  }

  /** Runs statements on stock. */
  def setUp(spark: SparkSession, statements: String*): Unit =
    withSettings(spark, Stock)(statements.foreach(spark.sql(_).collect()))

  def withSettings[T](spark: SparkSession, settings: Map[String, String])(body: => T): T = {
    val before = spark.conf.getAll
    settings.foreach {
      case (key, Unset) => spark.conf.unset(key)
      case (key, value) => spark.conf.set(key, value)
    }
    try body
    finally settings.keys.foreach { key =>
        before.get(key).fold(spark.conf.unset(key))(spark.conf.set(key, _))
      }
  }
}
