package io.serac.spark.stage

import java.time.Duration

import org.apache.spark.sql.serac.Budget

import io.serac.core.{Engine, HeapBallast}

/**
 * Memory that the engine could do without, booked as Spark's storage memory. It is taken only from
 * what is plentiful, and all given back before one of the engine's tasks would spill. Spark's own
 * consumers cannot ask for it, so it also goes once they have left little.
 *
 * @param allow
 *   tells the engine how much it may hold
 */
private final class Surplus(allow: Long => Unit, linger: Duration) {
  private var budget: Budget = _
  private var ballast = Option.empty[HeapBallast]
  private var heldBytes = 0L
  @volatile private var usedNanos = 0L

  def touch(): Unit = usedNanos = System.nanoTime()

  /** Books up to `bytes` more, within `most` in all. */
  def grow(bytes: Long, most: Long, heap: Option[HeapBallast]): Unit = synchronized {
    touch()
    val wanted = math.min(bytes, most - heldBytes)
    if (wanted > 0 && Budget.freeBytes - wanted >= Budget.ofProcess / 3) {
      if (heldBytes == 0) {
        budget = Budget.ofExecutor()
        ballast = heap
      }
      val granted = budget.reserve(wanted)
      if (granted > 0 && ballast.forall(_.add(granted))) {
        heldBytes += granted
        allow(heldBytes)
      } else budget.release(granted)
    }
  }

  /** To be called every so often. */
  def review(): Unit = synchronized {
    def isIdle = System.nanoTime() - usedNanos >= linger.toNanos
    if (heldBytes > 0 && (isIdle || Budget.freeBytes < Budget.ofProcess / 8)) free()
  }

  def free(): Unit = synchronized {
    if (heldBytes > 0) {
      allow(0)
      ballast.foreach(_.remove(heldBytes))
      budget.release(heldBytes)
      heldBytes = 0
    }
  }
}

private object Surplus {

  /** What large tasks have freed, for the next ones. */
  val pages: Surplus = new Surplus(Engine.keepSpareMemory, Duration.ofSeconds(5))

  /** Pages of Iceberg's files, decompressed. */
  val cache: Surplus = new Surplus(Engine.limitCache, Duration.ofMinutes(30))

  val all: Seq[Surplus] = Seq(pages, cache)
}
