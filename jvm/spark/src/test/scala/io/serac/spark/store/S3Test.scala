package io.serac.spark.store

import scala.util.Using

import org.apache.iceberg.spark.Spark3Util
import org.apache.spark.SparkEnv
import org.apache.spark.sql.SparkSession
import org.junit.jupiter.api.Assertions._
import org.junit.jupiter.api.{AfterAll, Test, TestInstance}

import io.serac.spark.Settings
import io.serac.spark.source.iceberg.PackedFileIO
import io.serac.spark.support._

/** Tables on a real S3 server, read through S3FileIO. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class S3Test {
  private val s3 = new S3Server
  private val Query = "SELECT count(*), sum(id), max(text) FROM t"
  private val Create =
    "CREATE TABLE t USING iceberg AS SELECT id, string(id) text FROM range(0, 5000, 1, 1)"

  @AfterAll
  def stop(): Unit = s3.close()

  private def firstFile(spark: SparkSession) =
    spark.sql("SELECT file_path FROM other.db.t.data_files").head().getString(0)

  private def ioOf(spark: SparkSession) = Spark3Util.loadIcebergTable(spark, "t").io

  private def checkHidden(credentials: Map[String, String], text: String): Unit =
    for ((name, value) <- credentials if !name.contains("expires")) {
      assertFalse(text.contains(value), s"$name is in $text")
    }

  @Test
  def filesOfAllSizesUnderAwkwardNames(): Unit = {
    val spark = Catalogs.session(s3.newCatalog())
    TestSession.setUp(
      spark,
      """CREATE TABLE t USING iceberg PARTITIONED BY (part)
        TBLPROPERTIES ('write.parquet.row-group-size-bytes' = 1000000)
        AS SELECT id, md5(string(id)) text,
          CASE WHEN id >= 60 THEN 'large' ELSE concat('a b+%2F/é?', id % 6) END part
        FROM range(0, 100000, 1, 1)"""
    )
    Checks.nativeLikeStock(spark, "SELECT part, sum(id), max(text) FROM t GROUP BY part")
    val answer = Checks.nativeLikeStock(spark, "SELECT * FROM t WHERE id IN (7, 70000)")
    val explained = Outcome.of(spark, s"EXPLAIN EXTENDED $Query", TestSession.Strict)
    checkHidden(s3.credentials, answer.planText + Checks.succeeded("EXPLAIN", explained).rows)
  }

  @Test
  def deleteFilesAndVectors(): Unit = {
    val spark = Catalogs.session(s3.newCatalog())
    TestSession.setUp(
      spark,
      """CREATE TABLE t USING iceberg TBLPROPERTIES ('write.delete.mode' = 'merge-on-read')
        AS SELECT id, string(id) text FROM range(0, 3000, 1, 3)""",
      "DELETE FROM t WHERE id < 1000 AND id % 3 = 0",
      "ALTER TABLE t SET TBLPROPERTIES ('format-version' = 3)",
      "DELETE FROM t WHERE id >= 1000 AND id % 7 = 0"
    )
    val formats = spark.sql("SELECT DISTINCT file_format FROM other.db.t.delete_files").collect()
    assertEquals(Set("PARQUET", "PUFFIN"), formats.map(_.getString(0)).toSet)
    Checks.nativeLikeStock(spark, Query)
  }

  @Test
  def damagedObjects(): Unit = {
    val spark = Catalogs.session(s3.newCatalog())
    spark.conf.set(Settings.Cache.key, "false") // it takes an object to stay as it was
    TestSession.setUp(spark, Create)
    val (io, file) = (ioOf(spark), firstFile(spark))
    val bytes = Using.resource(io.newInputFile(file).newStream())(_.readAllBytes())
    def store(content: Array[Byte]) =
      Using.resource(io.newOutputFile(file).createOrOverwrite())(_.write(content))
    def fails(cause: String) = {
      Checks.failed("stock", Outcome.of(spark, Query, TestSession.Stock))
      val messages = Checks.failed("Serac", Outcome.of(spark, Query, TestSession.Strict)).messages
      assertTrue(messages.contains(s"cannot read $file") && messages.contains(cause), messages)
      checkHidden(s3.credentials, messages)
    }
    store(bytes.take(bytes.length / 2))
    fails("EOFException")
    store(bytes.patch(4, Array.fill[Byte](60)(-1), 60))
    fails("it is damaged")
    io.deleteFile(file)
    fails("does not exist")
  }

  @Test
  def vendedCredentials(): Unit = Using.resource(new RestCatalogServer(s3)) { rest =>
    val spark = Catalogs.session(rest.properties)
    TestSession.setUp(spark, Create)
    checkHidden(rest.vended, Checks.nativeLikeStock(spark, Query).planText)
    assertEquals(0, rest.refreshes.get)

    rest.vended ++=
      Map("s3.secret-access-key" -> "revoked", "s3.session-token-expires-at-ms" -> "1")
    val later = Catalogs.session(rest.properties)
    Checks.nativeLikeStock(later, Query)
    val refreshes = rest.refreshes.get
    assertTrue(refreshes > 0)

    // What an executor in another process gets has to renew them by itself.
    val serializer = SparkEnv.get.serializer.newInstance()
    val sent = serializer.serialize(new PackedFileIO(ioOf(later)))
    Using.resource(serializer.deserialize[PackedFileIO](sent, getClass.getClassLoader)) {
      copy =>
        val magic =
          Using.resource(copy.io.newInputFile(firstFile(spark)).newStream())(_.readNBytes(4))
        assertEquals("PAR1", new String(magic))
    }
    assertTrue(rest.refreshes.get > refreshes)
  }
}
