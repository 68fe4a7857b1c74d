package io.serac.spark

import java.nio.ByteBuffer

import org.apache.iceberg.DataFiles
import org.apache.iceberg.spark.Spark3Util
import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test

import io.serac.spark.support.{Checks, Outcome, Plans, TestSession}

class EncryptedFileTest {

  /** Without an encryption manager, Iceberg's reader takes such a file to be plain. */
  @Test
  def aFileWithKeyMetadataIsLeftToIceberg(): Unit = {
    val spark = TestSession.fresh()
    TestSession.setUp(spark, "CREATE TABLE t USING iceberg AS SELECT id FROM range(0, 5, 1, 1)")
    val table = Spark3Util.loadIcebergTable(spark, "ice.db.t")
    val plain = table.newScan.planFiles.iterator.next.file
    val keyed = DataFiles.builder(table.spec).copy(plain)
      .withEncryptionKeyMetadata(ByteBuffer.wrap(Array[Byte](1))).build
    table.newDelete.deleteFile(plain).commit()
    table.newAppend.appendFile(keyed).commit()
    spark.catalog.refreshTable("ice.db.t")

    val sql = "SELECT sum(id) FROM t"
    assertEquals(
      Seq("BatchScan ice.db.t: the table has encrypted files"),
      Plans.fallbacks(spark, sql).distinct)
    val answer = Checks.succeeded("Serac", Outcome.of(spark, sql, TestSession.Lenient))
    assertEquals(10L, answer.rows.head.getLong(0))
  }
}
