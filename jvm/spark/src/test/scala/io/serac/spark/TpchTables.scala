package io.serac.spark

import scala.jdk.CollectionConverters._

import io.trino.tpch._
import org.apache.spark.sql.{Encoders, SparkSession}

import io.serac.spark.support.TestSession

/** Creates tiny TPC-H tables. */
object TpchTables {
  private val Scale = 0.02
  private val Money = "DECIMAL(15,2)"

  def create(spark: SparkSession): Unit = {
    def table(name: String, rows: java.lang.Iterable[_ <: TpchEntity], columns: String): Unit = {
      val lines = rows.asScala.map(_.toLine.stripSuffix("|")).toSeq
      val text = spark.createDataset(spark.sparkContext.parallelize(lines, 2))(Encoders.STRING)
      val data = spark.read.schema(columns).option("sep", "|").option("mode", "FAILFAST").csv(text)
      TestSession.withSettings(
        spark,
        TestSession.Stock)(data.writeTo(name).using("iceberg").create())
    }
    val words = Distributions.getDefaultDistributions
    // The generator's own pool of comment text takes 300 MB.
    val comments = new TextPool(1 << 20, words)
    table(
      "region",
      new RegionGenerator(words, comments),
      "r_regionkey INT, r_name STRING, r_comment STRING")
    table(
      "nation",
      new NationGenerator(words, comments),
      "n_nationkey INT, n_name STRING, n_regionkey INT, n_comment STRING")
    table(
      "supplier",
      new SupplierGenerator(Scale, 1, 1, words, comments),
      s"""s_suppkey BIGINT, s_name STRING, s_address STRING, s_nationkey INT, s_phone STRING,
        s_acctbal $Money, s_comment STRING"""
    )
    table(
      "customer",
      new CustomerGenerator(Scale, 1, 1, words, comments),
      s"""c_custkey BIGINT, c_name STRING, c_address STRING, c_nationkey INT, c_phone STRING,
        c_acctbal $Money, c_mktsegment STRING, c_comment STRING"""
    )
    table(
      "part",
      new PartGenerator(Scale, 1, 1, words, comments),
      s"""p_partkey BIGINT, p_name STRING, p_mfgr STRING, p_brand STRING, p_type STRING, p_size INT,
        p_container STRING, p_retailprice $Money, p_comment STRING"""
    )
    table(
      "partsupp",
      new PartSupplierGenerator(Scale, 1, 1, comments),
      s"""ps_partkey BIGINT, ps_suppkey BIGINT, ps_availqty INT, ps_supplycost $Money,
        ps_comment STRING"""
    )
    table(
      "orders",
      new OrderGenerator(Scale, 1, 1, words, comments),
      s"""o_orderkey BIGINT, o_custkey BIGINT, o_orderstatus STRING, o_totalprice $Money,
        o_orderdate DATE, o_orderpriority STRING, o_clerk STRING, o_shippriority INT,
        o_comment STRING"""
    )
    table(
      "lineitem",
      new LineItemGenerator(Scale, 1, 1, words, comments),
      s"""l_orderkey BIGINT, l_partkey BIGINT, l_suppkey BIGINT, l_linenumber INT,
        l_quantity $Money, l_extendedprice $Money, l_discount $Money, l_tax $Money,
        l_returnflag STRING, l_linestatus STRING, l_shipdate DATE, l_commitdate DATE,
        l_receiptdate DATE, l_shipinstruct STRING, l_shipmode STRING, l_comment STRING"""
    )
  }
}
