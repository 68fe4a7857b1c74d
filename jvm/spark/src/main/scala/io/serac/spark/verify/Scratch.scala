package io.serac.spark.verify

import java.net.URLEncoder
import java.nio.charset.StandardCharsets.UTF_8
import java.nio.file.{Files, Path, Paths}

import scala.collection.compat._

/**
 * Where `serac verify` keeps its copies of tables. All their new files are under `root`. A *layer*
 * is a folder on the driver, with a file for each table that names its current metadata, or is
 * empty if the table was dropped. Commits go to the top layer, and a table that is not there is as
 * the base has it.
 */
final class Scratch private (val root: String, base: Path, top: Path) {
  def holds(location: String): Boolean =
    location.startsWith(s"$root/") && !location.split('/').contains("..")

  /** The outer None is for a table that no layer has met. */
  private[verify] def metadataOf(table: String): Option[Option[String]] =
    Seq(top, base).map(entry(_, table)).find(Files.exists(_))
      .map(file => Option(Files.readString(file)).filter(_.nonEmpty))

  /** Pins a table for all layers, so that what others commit to the real one changes no answer. */
  private[verify] def pin(table: String, metadata: String): Unit =
    Files.writeString(entry(base, table), metadata): Unit

  private[verify] def commit(table: String, metadata: Option[String]): Unit =
    Files.writeString(entry(top, table), metadata.getOrElse("")): Unit

  private def entry(layer: Path, table: String) = layer.resolve(URLEncoder.encode(table, UTF_8))
}

/** Called from Python. Nothing that a query or a setting says can end its protection. */
object Scratch {
  @volatile private var current: Option[Scratch] = None

  def use(root: String, base: String, top: String): Unit =
    current = Some(new Scratch(root, Paths.get(base), Paths.get(top)))

  private[verify] def inUse: Option[Scratch] = current
}
