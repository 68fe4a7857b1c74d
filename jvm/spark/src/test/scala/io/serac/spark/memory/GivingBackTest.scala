package io.serac.spark.memory

import java.util.concurrent.{CompletableFuture, TimeUnit}

import scala.collection.compat._

import org.apache.spark.TaskContext
import org.apache.spark.memory.{MemoryConsumer, TaskMemoryManager}
import org.apache.spark.sql.{Dataset, Encoders}
import org.apache.spark.sql.serac.Budget
import org.junit.jupiter.api.Assertions.{assertEquals, assertTrue}
import org.junit.jupiter.api.{Test, TestInstance}

import io.serac.spark.Settings
import io.serac.spark.stage.ExecutorState
import io.serac.spark.support.{Checks, Plans, TestSession}

/** What native operators do when others want their memory. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class GivingBackTest {
  import GivingBackTest._

  private val spark = TestSession.fresh()
  spark.conf.set(Settings.ShortQueries.key, "false") // which would leave these tables no stages
  spark.conf.set(Settings.JvmInput.key, "always")
  spark.conf.set(Settings.Overcommit.key, "8m")

  private def ids = spark.range(0, Rows, 1, 1).as(Encoders.scalaLong)

  private def passing(rows: Dataset[Long], at: Long)(action: TaskMemoryManager => Unit) =
    rows.mapPartitions(_.tapEach(id => if (id == at) action(currentManager)))(Encoders.scalaLong)

  private def descending(rows: Dataset[Long]) =
    rows.sortWithinPartitions(rows(rows.columns.head).desc)

  /** Checks the rows, and returns the bytes that each native sort spilled, topmost first. */
  private def spilled(query: Dataset[Long]): Seq[Long] = {
    val counted = query.mapPartitions { rows =>
      Iterator.single(rows.zipWithIndex.count { case (id, index) => id + index == Rows - 1 })
    }(Encoders.scalaInt).toDF()
    assertEquals(Rows, counted.collect().head.getInt(0).toLong)
    Plans.nodes(counted).filter(_.nodeName == "SeracSort").map(_.metrics("spillSize").value)
  }

  @Test
  def nothingSpillsUnasked(): Unit = assertEquals(Seq(0L), spilled(descending(ids)))

  @Test
  def aSortSpillsForTheOperatorThatFeedsIt(): Unit =
    assertTrue(spilled(descending(passing(ids, Rows - 1)(takeAll(_).close()))).head > 0)

  @Test
  def aSortSpillsForTheOperatorThatReadsIt(): Unit =
    assertTrue(spilled(passing(descending(ids), Rows - 1)(takeAllUntilTheEnd(_, but = 0))).head > 0)

  @Test
  def pipelinesOfOneTaskShareWhatIsLeft(): Unit = {
    val first = passing(ids, 0)(takeAllUntilTheEnd(_, but = 6L << 20))
    val sizes = spilled(descending(passing(descending(first), 0)(_ => ())))
    assertEquals(Seq(true, true), sizes.map(_ > 0))
  }

  @Test
  def anotherThreadIsRefusedWhileTheEngineRuns(): Unit = {
    val asked = passing(ids, Rows - 1) { manager =>
      CompletableFuture.runAsync(() => takeAll(manager).close()).get(1, TimeUnit.MINUTES)
    }
    assertEquals(Seq(0L), spilled(descending(asked)))
  }

  @Test
  def aJoinRunsWithoutItsSharedTableAndFilter(): Unit = {
    TestSession.setUp(
      spark,
      "CREATE TABLE facts USING iceberg AS SELECT id FROM range(0, 9000, 1, 1)",
      "CREATE TABLE kinds USING iceberg AS SELECT id * 7 k FROM range(0, 10, 1, 1)"
    )
    def scannedRows() = {
      val answer = Checks.nativeLikeStock(spark, "SELECT id FROM facts JOIN kinds ON id = k")
      assertEquals(1, answer.named("SeracBroadcastHashJoin").size)
      answer.named("SeracScan").map(_.metrics("numOutputRows").value).max
    }
    assertEquals(10L, scannedRows())
    assertEquals(9000L, withoutSharedMemory(scannedRows()))
  }
}

object GivingBackTest {
  private val Rows = 600000L

  def withoutSharedMemory[T](body: => T): T = {
    ExecutorState.freeIdle()
    val budget = Budget.ofExecutor()
    val taken = budget.reserve(Long.MaxValue)
    try body
    finally budget.release(taken)
  }

  private def currentManager = TaskContext.get().getClass.getMethod("taskMemoryManager")
    .invoke(TaskContext.get()).asInstanceOf[TaskMemoryManager]

  /** Takes what it can from the task's other consumers, as an operator of Spark's might. */
  private def takeAll(manager: TaskMemoryManager, but: Long = 0): AutoCloseable =
    new MemoryConsumer(manager, manager.getTungstenMemoryMode) with AutoCloseable {
      ExecutorState.freeIdle()
      acquireMemory(1L << 50)
      freeMemory(but)

      override def spill(size: Long, trigger: MemoryConsumer): Long = 0

      override def close(): Unit = freeMemory(getUsed)
    }

  private def takeAllUntilTheEnd(manager: TaskMemoryManager, but: Long): Unit = {
    val taken = takeAll(manager, but)
    TaskContext.get().addTaskCompletionListener[Unit](_ => taken.close())
  }
}
