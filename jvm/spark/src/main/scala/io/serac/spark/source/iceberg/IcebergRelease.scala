package io.serac.spark.source.iceberg

import scala.collection.compat._

import org.apache.iceberg.{IcebergBuild, Table, TableUtil}

import io.serac.iceberg.IcebergVersions

/** Whether Serac can work with a release of Iceberg. One after those it knows must prove itself. */
private[spark] final class IcebergRelease(version: String) {
  import IcebergRelease._

  private val line: Option[(Int, Int)] =
    Number.findPrefixMatchOf(version).map(found => (found.group(1).toInt, found.group(2).toInt))

  val isNewer: Boolean = line.exists(Ordering[(Int, Int)].gt(_, Newest))

  lazy val mismatch: Option[String] =
    if (isNewer) {
      BrokenLinks.in(Seq(getClass, classOf[IcebergVersions]), "org/apache/iceberg/").headOption
        .map(link => s"Iceberg $version differs from those that Serac knows: $link")
    } else {
      Option.unless(line.exists(Ordering[(Int, Int)].gteq(_, Oldest)))(
        s"Serac needs Iceberg 1.8 or later, and this is $version")
    }

  /** A newer release may give a later format features that no member reveals. */
  def whyNot(table: Table): Option[String] =
    Option.when(isNewer)(TableUtil.formatVersion(table)).filter(_ > NewestFormat)
      .map(format => s"Serac does not know format version $format of Iceberg $version")
}

private[spark] object IcebergRelease {
  private val Number = """(\d{1,4})\.(\d{1,4})""".r
  private val Oldest = (1, 8)
  private val Newest = (1, 12)
  private val NewestFormat = 3

  lazy val running: IcebergRelease = new IcebergRelease(IcebergBuild.version)
}
