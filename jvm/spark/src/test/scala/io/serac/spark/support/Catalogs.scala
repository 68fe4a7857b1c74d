package io.serac.spark.support

import org.apache.spark.sql.SparkSession

/** Sessions on other catalogs than the usual one. */
object Catalogs {
  val Name = "other"

  /** A fresh session in the namespace `other.db` of a catalog with these properties. */
  def session(properties: Map[String, String]): SparkSession = {
    val spark = TestSession.fresh()
    spark.conf.set(s"spark.sql.catalog.$Name", "org.apache.iceberg.spark.SparkCatalog")
    properties.foreach { case (key, value) =>
      spark.conf.set(s"spark.sql.catalog.$Name.$key", value)
    }
    TestSession.setUp(spark, s"CREATE NAMESPACE IF NOT EXISTS $Name.db", s"USE $Name.db")
    spark
  }
}
