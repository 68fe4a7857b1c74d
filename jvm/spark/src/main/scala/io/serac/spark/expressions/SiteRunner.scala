package io.serac.spark.expressions

/** Evaluates Spark's own expressions for one task. */
final class SiteRunner(sites: ErrorSites) {
  def evaluate(site: Int, rows: Array[Byte]): Array[Byte] =
    throw new IllegalStateException(s"site $site is not evaluated on ${rows.length} bytes")

  def exception(site: Int, operands: Array[Array[Byte]]): Throwable =
    sites.exception(site, operands)
}
