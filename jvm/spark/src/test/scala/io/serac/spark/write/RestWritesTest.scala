package io.serac.spark.write

import org.apache.iceberg.exceptions.CommitStateUnknownException
import org.junit.jupiter.api.Assertions.{assertEquals, assertTrue}
import org.junit.jupiter.api.{AfterAll, Test}

import io.serac.spark.support._

/** Writes to a real S3 server, with the credentials that a REST catalog vends. */
class RestWritesTest extends FailedWrites {
  private val s3 = new S3Server
  private val rest = new RestCatalogServer(s3)

  override protected def catalog: Map[String, String] =
    rest.properties + ("io-impl" -> classOf[FaultyS3FileIO].getName)

  @AfterAll
  def stop(): Unit = {
    rest.close()
    s3.close()
  }

  @Test
  def dataDeleteFilesAndVectors(): Unit = {
    create("t", "'write.delete.mode' = 'merge-on-read'")
    Writes.natively(spark)(spark.sql("DELETE FROM t WHERE id % 10 = 1"))
    TestSession.setUp(spark, "ALTER TABLE t SET TBLPROPERTIES ('format-version' = 3)")
    Writes.natively(spark)(spark.sql("DELETE FROM t WHERE id % 10 = 2"))
    val answer = Checks.nativeLikeStock(spark, "SELECT id FROM t ORDER BY id")
    assertEquals(
      (0L until 30L).filterNot(id => Set(1L, 2L)(id % 10)),
      answer.rows.map(_.getLong(0)))
  }

  /** The commit may yet happen, so its files must stay. */
  @Test
  def aCommitWithAnUnknownOutcome(): Unit = {
    val table = create("unknown")
    val fault = Fault.next { rest.timesOut = true }
    val failure =
      try failing(insert("unknown"))
      finally rest.timesOut = false
    assertTrue(failure.error.isInstanceOf[CommitStateUnknownException], failure.messages)
    assertEquals(fault.created, left(table, fault))
    checkUnchanged(table)
  }
}
