package io.serac.spark

import org.apache.spark.sql.{DataFrame, Row}
import org.apache.spark.sql.execution.{ColumnarToRowTransition, RowToColumnarTransition}
import org.apache.spark.sql.execution.columnar.{
  DefaultCachedBatchSerializer, InMemoryRelation, InMemoryTableScanExec
}
import org.apache.spark.storage.StorageLevel
import org.junit.jupiter.api.{Test, TestInstance}
import org.junit.jupiter.api.Assertions.{assertEquals, assertFalse, assertTrue}

import io.serac.spark.cache.Pieces
import io.serac.spark.nodes.SeracCacheScanExec
import io.serac.spark.planner.convert.Caches
import io.serac.spark.support._

/** Cached tables, against stock's answers from before they were cached. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CacheTest {
  private val Adaptive = "spark.sql.adaptive.enabled"
  private val PieceRows = "spark.sql.inMemoryColumnarStorage.batchSize"
  private val Numbers = "SELECT * FROM numbers"

  private val spark = TestSession.fresh()
  TestSession.setUp(
    spark,
    """CREATE TABLE numbers USING iceberg AS SELECT id, id % 7 k, concat('name ', id % 50) name,
      if(id = 20, double('NaN'), id) real FROM range(0, 1000, 1, 2)"""
  )

  private def answer(sql: String, settings: Map[String, String]) =
    Checks.succeeded("the query", Outcome.of(spark, sql, settings))

  private def relation(frame: DataFrame): InMemoryRelation =
    frame.select("*").queryExecution.withCachedData.collectFirst { case table: InMemoryRelation =>
      table
    }.get

  /**
   * Caches a query as `cached`. Both engines must then answer each of `readers` as stock did
   * before. Hands over Serac's answers while the table is still there.
   */
  private def whileCached(
      sql: String,
      settings: Map[String, String] = TestSession.Lenient,
      level: StorageLevel = StorageLevel.MEMORY_AND_DISK)(readers: String*)(
      body: (InMemoryRelation, Seq[Answer]) => Unit): Unit = {
    spark.sql(sql).createOrReplaceTempView("cached")
    val expected = readers.map(answer(_, TestSession.Stock))
    val frame = TestSession.withSettings(spark, settings)(spark.table("cached").persist(level))
    try {
      val answers = readers.zip(expected).map { case (reader, stock) =>
        val serac = answer(reader, settings ++ TestSession.Lenient)
        Checks.sameAnswer(reader, stock, serac)
        Checks.sameAnswer(reader, stock, answer(reader, TestSession.Stock))
        serac
      }
      body(relation(frame), answers)
    } finally frame.unpersist(blocking = true)
  }

  private def assertNative(table: InMemoryRelation, answers: Seq[Answer]): Unit = {
    assertTrue(Pieces.areNative(table.cacheBuilder.cachedColumnBuffers))
    answers.foreach(answer => assertFalse(answer.named("SeracCacheScan").isEmpty, answer.planText))
  }

  private def rowsKept(answer: Answer): Long = answer.nodes.collectFirst {
    case native: SeracCacheScanExec =>
      SeracCacheScanExec.scanBehind(native.child).get.metrics("numOutputRows").value
  }.get

  @Test
  def everyTypeIsReadByBothEngines(): Unit = for {
    settings <- Seq(
      Map(Settings.JvmInput.key -> "always"),
      Map(
        PieceRows -> "37",
        "spark.sql.inMemoryColumnarStorage.compressed" -> "false",
        Settings.BatchRows.key -> "5"))
  } whileCached(
    s"SELECT *, null nothing FROM (${EveryType.query(700, 2)})",
    TestSession.Lenient ++ settings)(
    "SELECT * FROM cached",
    "SELECT wide, s.inner, text FROM cached WHERE text > 'a' AND wide < 9 AND (flag OR f > 0)",
    "SELECT count(*) FROM cached"
  )(assertNative)

  @Test
  def aNativePlanIsStoredWithoutRows(): Unit = for (adaptive <- Seq("true", "false")) {
    val sql = "SELECT k, name, sum(id) total FROM numbers GROUP BY k, name"
    whileCached(sql, TestSession.Strict + (Adaptive -> adaptive))(
      "SELECT id, total FROM numbers JOIN cached USING (k, name)",
      "SELECT a.k, max(b.total) FROM cached a JOIN cached b USING (name) GROUP BY a.k"
    ) { (table, answers) =>
      assertNative(table, answers)
      val transitions = Plans.collect(table.cachedPlan) {
        case node @ (_: ColumnarToRowTransition | _: RowToColumnarTransition) => node
      }
      assertEquals(Nil, transitions)
    }
  }

  @Test
  def rowsOfSparkAndOfNoneAreStored(): Unit = for {
    sql <- Seq(
      "SELECT k, java_method('java.lang.Math', 'abs', id) FROM (SELECT * FROM numbers ORDER BY id) LIMIT 900",
      "SELECT * FROM numbers WHERE id % 2 = 3",
      "SELECT * FROM numbers DISTRIBUTE BY k"
    )
  } whileCached(sql)("SELECT count(k) FROM cached", "SELECT k, count(*) FROM cached GROUP BY k") {
    (table, answers) => assertNative(table, answers.take(1))
  }

  @Test
  def sparkMayReadNumbersAsColumns(): Unit = for (adaptive <- Seq("true", "false")) {
    whileCached("SELECT id, k FROM numbers", TestSession.Lenient + (Adaptive -> adaptive))(
      "SELECT * FROM cached",
      "SELECT id FROM cached UNION ALL SELECT k FROM cached",
      "SELECT java_method('java.lang.Math', 'abs', k) FROM cached"
    ) { (table, answers) =>
      assertNative(table, answers)
      val batches = InMemoryTableScanExec(table.output.take(1), Nil, table).executeColumnar()
      val sums = batches.map(batch => batch.column(0).getLongs(0, batch.numRows).sum)
      assertEquals(499500L, sums.collect().sum)
    }
  }

  @Test
  def everyStorageLevelWorksAndLeavesNothing(): Unit = {
    import StorageLevel._
    for (level <- Seq(MEMORY_ONLY, MEMORY_ONLY_SER, DISK_ONLY, MEMORY_AND_DISK_2, OFF_HEAP)) {
      var id = -1
      def isStored = spark.sparkContext.getPersistentRDDs.contains(id)
      whileCached(Numbers, level = level)("SELECT * FROM cached WHERE name < 'name 2'") {
        (table, answers) =>
          assertNative(table, answers)
          id = table.cacheBuilder.cachedColumnBuffers.id
          assertTrue(isStored)
      }
      assertFalse(isStored)
    }
  }

  @Test
  def boundsRuleOutPiecesButNoNaN(): Unit =
    whileCached(
      "SELECT id, name, real * 1 real FROM numbers",
      TestSession.Strict + (PieceRows -> "100"))(
      "SELECT * FROM cached WHERE id BETWEEN 250 AND 349",
      "SELECT * FROM cached WHERE real > 950",
      "SELECT * FROM cached WHERE name IS NULL OR name > 'name 9'"
    )((_, answers) => assertEquals(Seq(200L, 200L, 0L), answers.map(rowsKept)))

  @Test
  def statisticsAreStocks(): Unit = {
    val sizes = Seq(TestSession.Stock, TestSession.Strict).map { settings =>
      var statistics = (0L, 0L)
      whileCached("SELECT *, nullif(k, 1) FROM numbers", settings)("SELECT * FROM cached") {
        (table, _) =>
          val builder = table.cacheBuilder
          statistics = (builder.rowCountStats.sum, builder.sizeInBytesStats.sum)
      }
      statistics
    }
    assertEquals(1000L, sizes.head._1)
    assertEquals(sizes.head, sizes.last)
  }

  @Test
  def partitioningAndOrderAreKept(): Unit = for (adaptive <- Seq("true", "false")) {
    val sql = "SELECT /*+ REPARTITION(3, k) */ * FROM numbers SORT BY k, id"
    whileCached(sql, TestSession.Strict + (Adaptive -> adaptive))(
      "SELECT * FROM cached",
      "SELECT id, lag(id) OVER (PARTITION BY k ORDER BY id) FROM cached"
    ) { (table, answers) =>
      assertNative(table, answers)
      val moves = answers.last.nodes.map(_.nodeName).filter(_.matches(".*(Exchange|Sort)"))
      assertEquals(Nil, moves)
    }
  }

  @Test
  def whatTheEngineDoesNotStoreIsSparks(): Unit = for {
    (sql, settings, reason) <- Seq(
      (Numbers, TestSession.Stock, "cached while Serac was off"),
      ("SELECT k, make_interval(k, 1) FROM numbers", TestSession.Lenient, "the type interval"),
      (Numbers, Map(Settings.DisabledOperators.key -> "CacheScan"), "turned off")
    )
  } whileCached(sql, settings)("SELECT k, count(*) FROM cached GROUP BY k") { (table, _) =>
    assertFalse(Pieces.areNative(table.cacheBuilder.cachedColumnBuffers))
    val reasons = Plans.fallbacks(spark, "SELECT k, count(*) FROM cached GROUP BY k")
    assertTrue(reasons.exists(_.contains(reason)), reasons.toString)
  }

  @Test
  def aUsersSerializerIsRespected(): Unit = {
    val query = spark.sql(Numbers).queryExecution
    val table = InMemoryRelation(
      new DefaultCachedBatchSerializer,
      StorageLevel.NONE,
      query.executedPlan,
      None,
      query.optimizedPlan)
    val scan = InMemoryTableScanExec(table.output, Nil, table)
    val reason = Caches.verdict(scan).get.swap.toOption
    assertTrue(reason.exists(_.contains("spark.sql.cache.serializer")), reason.toString)
  }

  @Test
  def cacheTableFollowsItsSource(): Unit = TestSession.withSettings(spark, TestSession.Lenient) {
    spark.sql("CREATE TABLE growing USING iceberg AS SELECT id FROM numbers")
    spark.sql("CACHE TABLE growing")
    spark.sql("INSERT INTO growing VALUES (-5)")
    val least = answer("SELECT min(id + 1), count(id + 1) FROM growing", TestSession.Strict)
    spark.sql("UNCACHE TABLE growing")
    assertEquals(Seq(Row(-4L, 1001L)), least.rows)
    assertFalse(least.named("SeracCacheScan").isEmpty, least.planText)
  }
}
