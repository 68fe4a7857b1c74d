package io.serac.spark

import java.nio.file.{Files, Path}

import org.apache.iceberg.spark.SparkSQLProperties
import org.apache.spark.sql.SparkSession
import org.junit.jupiter.api.Assertions.{assertEquals, assertTrue}
import org.junit.jupiter.api.Test

import io.serac.spark.cases.TableSteps
import io.serac.spark.memory.GivingBackTest
import io.serac.spark.stage.ExecutorState
import io.serac.spark.support.{Checks, Outcome, TestSession}

/** Equality deletes, and what SQL files cannot show of delete files. */
class DeleteFilesTest {
  private val spark: SparkSession = TestSession.fresh()
  private val CacheOff = SparkSQLProperties.EXECUTOR_CACHE_DELETE_FILES_ENABLED -> "false"

  private def setUp(statements: String*): Unit = TestSession.setUp(spark, statements: _*)

  private def delete(query: String, partition: Option[Int] = None): Unit =
    TestSession.withSettings(spark, TestSession.Stock) {
      TableSteps.deleteEqual(spark, "ice.db.t", query, partition)
    }

  private def ids(sql: String, settings: (String, String)*): Seq[Int] = {
    val answer = Checks.succeeded("Serac", Outcome.of(spark, sql, TestSession.Strict ++ settings))
    Checks.native(answer)
    answer.rows.map(_.getInt(0)).sorted
  }

  @Test
  def keysOutliveChangesOfSchema(): Unit = {
    setUp(
      "CREATE TABLE t (id INT, n INT, text STRING, real FLOAT) USING iceberg",
      // One file: Iceberg prunes deletes by bounds, which leave NaN out.
      """INSERT INTO t SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 1, 'a', float(0)),
        (2, 2, 'b', float('-0.0')), (3, 3, NULL, float(1)), (4, 4, 'd', float('NaN')),
        (5, 5, 'e', float(2)), (6, 6, 'f', float(3))"""
    )
    delete("SELECT 5 n")
    delete("SELECT string(NULL) text, 3 n")
    delete("SELECT explode(array(float('-0.0'), float('NaN'))) real")
    setUp(
      "ALTER TABLE t ALTER COLUMN n TYPE BIGINT",
      "ALTER TABLE t DROP COLUMN text",
      "ALTER TABLE t ADD COLUMN late INT FIRST",
      "INSERT INTO t VALUES (7, 7, 5, float('NaN')), (8, 8, 6, 0)"
    )
    delete("SELECT int(NULL) late, 6L n")
    assertEquals(Seq(1, 7, 8), ids("SELECT id FROM t"))
    Checks.nativeLikeStock(spark, "SELECT real, n, _deleted FROM t", CacheOff)
  }

  /** Stock looks for a key that the query does not read at the top level, so it is no oracle. */
  @Test
  def keysInsideStructs(): Unit = {
    setUp(
      "CREATE TABLE t (id INT, s STRUCT<v: INT, k: STRING>) USING iceberg",
      "INSERT INTO t VALUES (1, (1, 'a')), (2, (2, 'b')), (3, (3, NULL)), (4, (4, 'd'))"
    )
    delete("SELECT named_struct('k', explode) s FROM explode(array('b', NULL)) keys(explode)")
    assertEquals(Seq(1, 4), ids("SELECT id FROM t"))
    assertEquals(Seq(1, 4), ids("SELECT s.v FROM t"))
    assertEquals(Seq(4), ids("SELECT id, s FROM t WHERE s.k > 'a'"))
  }

  @Test
  def onlyOlderRowsOfTheSamePartitionAreDeleted(): Unit = {
    val insert = "INSERT INTO t SELECT int(id), int(id % 4), int(id % 2) FROM range"
    setUp(
      "CREATE TABLE t (id INT, k INT, part INT) USING iceberg",
      "ALTER TABLE t ADD PARTITION FIELD part",
      s"$insert(0, 8)")
    delete("SELECT explode(array(0, 1)) k", Some(0))
    setUp(s"$insert(8, 16)")
    delete("SELECT explode(array(2, 3)) k", Some(0))
    delete("SELECT 1 part, 3 k")
    setUp(s"$insert(16, 20)")
    assertEquals(Seq(1, 5, 8, 9, 12, 13, 16, 17, 18, 19), ids("SELECT id FROM t"))
    Checks.nativeLikeStock(spark, "SELECT id FROM t", Settings.DirectLocalRead.key -> "false")
  }

  @Test
  def aSharedFileIsKeptForItsQueryAlone(): Unit = {
    setUp(
      """CREATE TABLE t USING iceberg TBLPROPERTIES ('read.split.target-size' = '4096')
        AS SELECT int(id) id FROM range(0, 6, 1, 3)""")
    delete("SELECT explode(array(0, 2, 4)) id")
    def objectsMade(settings: (String, String)*) = {
      val before = ExecutorState.objects.madeCount
      assertEquals(Seq(1, 3, 5), ids("SELECT id FROM t", settings: _*))
      ExecutorState.objects.madeCount - before
    }
    assertEquals(objectsMade(CacheOff) + 1, objectsMade())
    assertEquals(objectsMade(CacheOff), GivingBackTest.withoutSharedMemory(objectsMade()))
    failsNamingTheFile("No such file")(Files.delete)
  }

  @Test
  def positionsThatNobodyHasRoomForAreReadBySplit(): Unit = {
    setUp(
      """CREATE TABLE t USING iceberg TBLPROPERTIES ('read.split.target-size' = '4096',
        'write.delete.mode' = 'merge-on-read', 'write.delete.granularity' = 'partition')
        AS SELECT int(id) id FROM range(0, 12, 1, 4)""",
      "DELETE FROM t WHERE id % 3 = 0",
      "DELETE FROM t WHERE id IN (1, 10)"
    )
    for (direct <- Seq("true", "false")) {
      def objectsMade() = {
        val before = ExecutorState.objects.madeCount
        val left = ids("SELECT id FROM t", Settings.DirectLocalRead.key -> direct)
        assertEquals(Seq(2, 4, 5, 7, 8, 11), left)
        ExecutorState.objects.madeCount - before
      }
      assertEquals(objectsMade() - 1, GivingBackTest.withoutSharedMemory(objectsMade()))
    }
  }

  @Test
  def aDamagedVectorFailsTheQuery(): Unit = {
    setUp(
      """CREATE TABLE t USING iceberg TBLPROPERTIES ('format-version' = '3',
        'write.delete.mode' = 'merge-on-read') AS SELECT int(id) id FROM range(0, 99, 1, 1)""",
      "DELETE FROM t WHERE id % 9 = 0"
    )
    failsNamingTheFile("checksum") { file =>
      Files.delete(file.resolveSibling(s".${file.getFileName}.crc"))
      val bytes = Files.readAllBytes(file)
      Files.write(file, bytes.updated(44, (bytes(44) ^ 1).toByte))
    }
    failsNamingTheFile("does not hold")(file =>
      Files.write(file, Files.readAllBytes(file).take(30)))
  }

  private def failsNamingTheFile(cause: String)(damage: Path => Unit): Unit = {
    val location = spark.sql("SELECT file_path FROM ice.db.t.delete_files").head().getString(0)
    val file = Path.of(location.stripPrefix("file:"))
    damage(file)
    for (direct <- Seq("true", "false")) {
      val settings = TestSession.Strict + (Settings.DirectLocalRead.key -> direct)
      val messages =
        Checks.failed("Serac", Outcome.of(spark, "SELECT id FROM t", settings)).messages
      assertTrue(messages.contains(file.getFileName.toString), messages)
      assertTrue(direct == "false" || messages.contains(cause), messages)
    }
  }
}
