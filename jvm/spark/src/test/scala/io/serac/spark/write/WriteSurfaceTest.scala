package io.serac.spark.write

import scala.collection.mutable
import scala.jdk.CollectionConverters._
import scala.util.Using

import org.apache.iceberg.spark.Spark3Util
import org.apache.spark.scheduler.SparkListenerTaskEnd
import org.apache.spark.sql.catalyst.plans.logical.AppendData
import org.apache.spark.sql.execution.QueryExecution
import org.apache.spark.sql.execution.datasources.v2.AppendDataExec
import org.apache.spark.sql.functions.{bucket, col}
import org.apache.spark.sql.serac.Events
import org.apache.spark.sql.util.QueryExecutionListener
import org.junit.jupiter.api.Assertions._
import org.junit.jupiter.api.Test

import io.serac.spark.support._

/** What users and their tools see of a native write, beyond the rows. */
class WriteSurfaceTest {
  private val spark = TestSession.fresh()
  TestSession.setUp(
    spark,
    "CREATE TABLE t (id BIGINT, part BIGINT) USING iceberg PARTITIONED BY (part)")

  private def rows(from: Long, until: Long) =
    spark.range(from, until, 1, 2).selectExpr("id", "id % 2 part")

  private def ids(table: String): Seq[Long] = Checks.succeeded(
    "stock",
    Outcome.of(
      spark,
      s"SELECT id FROM $table ORDER BY id",
      TestSession.Stock)).rows.map(_.getLong(0))

  private def files(name: String) = Using.resource(
    Spark3Util.loadIcebergTable(spark, name).newScan.planFiles)(_.asScala.map(_.file).toVector)

  @Test
  def listenersMetricsAndCaches(): Unit = {
    val heard = mutable.Buffer.empty[QueryExecution]
    spark.listenerManager.register(new QueryExecutionListener {
      override def onSuccess(action: String, done: QueryExecution, nanos: Long): Unit = heard +=
        done
      override def onFailure(action: String, done: QueryExecution, error: Exception): Unit = ()
    })
    val cached = spark.table("t").cache()
    try {
      assertEquals(0L, cached.count())
      val events = Events.during(spark)(Writes.natively(spark)(rows(0, 10).writeTo("t").append()))
      assertEquals(10L, cached.count())

      val written = events.collect { case end: SparkListenerTaskEnd =>
        end.taskMetrics.outputMetrics
      }
      assertEquals(10L, written.map(_.recordsWritten).sum)
      assertEquals(files("t").map(_.fileSizeInBytes).sum, written.map(_.bytesWritten).sum)
    } finally cached.unpersist()

    val seen = heard.toList.map(done => (done.analyzed, done.executedPlan)).collect {
      case (append: AppendData, node: AppendDataExec) =>
        (append.table.name, node.nodeName, node.metrics("addedRecords").value)
    }
    assertEquals(List(("ice.db.t", "SeracAppendData", 10L)), seen)
  }

  @Test
  def dataFrameWriters(): Unit = {
    val writes = Writes.natively(spark) {
      rows(0, 4).write.insertInto("t")
      rows(4, 5).writeTo("t").overwritePartitions()
      assertEquals(Seq(1L, 3L, 4L), ids("t"))
      rows(5, 6).writeTo("t").overwrite(col("part") === 1)
      assertEquals(Seq(4L, 5L), ids("t"))
      rows(0, 20).writeTo("u").partitionedBy(bucket(4, col("id"))).createOrReplace()
      assertEquals(0L until 20L, ids("u"))
    }
    assertEquals(
      Seq("AppendData", "OverwritePartitionsDynamic") ++ Seq.fill(2)("OverwriteByExpression"),
      writes.map(_.root.nodeName.stripPrefix("Serac")))
  }

  @Test
  def explainShowsNativeNodesAndWritesNothing(): Unit = {
    for (adaptive <- Seq("true", "false"); mode <- Seq("", "FORMATTED")) {
      val sql = s"EXPLAIN $mode INSERT INTO t SELECT id, id % 2 FROM range(5)"
      val outcome = Outcome.of(spark, sql, Map("spark.sql.adaptive.enabled" -> adaptive))
      val text = Checks.succeeded("EXPLAIN", outcome).rows.head.getString(0)
      assertTrue(Seq("SeracAppendData", "SeracExchange").forall(text.contains), text)
      assertFalse(Seq("ColumnarToRow", "Serac fallback").exists(text.contains), text)
    }
    assertEquals(Nil, files("t"))
  }

  /** With Spark's 200 shuffle partitions, and with an advisory size that each partition exceeds. */
  @Test
  def theAdvisorySizeDecidesTheNumberOfFiles(): Unit = {
    spark.conf.unset("spark.sql.shuffle.partitions")
    Writes.natively(spark)(rows(0, 1000).writeTo("t").append())
    assertEquals(2, files("t").size)
    Writes.natively(spark)(
      rows(0, 1000).writeTo("t").option("advisory-partition-size", 10L).overwritePartitions())
    assertEquals(Seq.fill(4)(250L), files("t").map(_.recordCount))
  }

  @Test
  def otherProceduresKeepWorking(): Unit = {
    TestSession.setUp(
      spark,
      "ALTER TABLE t SET TBLPROPERTIES ('write.delete.mode' = 'merge-on-read')")
    Writes.natively(spark) {
      rows(0, 6).writeTo("t").append()
      spark.sql("DELETE FROM t WHERE id = 2")
    }
    def call(procedure: String, arguments: String) =
      spark.sql(s"CALL ice.system.$procedure(table => 'db.t', $arguments)").head()
    val rewrites = Writes.capture(spark) {
      assertEquals(
        1,
        call("rewrite_position_delete_files", "options => map('rewrite-all', 'true')")(0))
    }
    assertEquals(Seq(false), rewrites.map(_.isNative))
    assertEquals(1L, call("expire_snapshots", "older_than => TIMESTAMP '9999-01-01'")(1))
    assertEquals(Seq(0L, 1L, 3L, 4L, 5L), ids("t"))
  }
}
