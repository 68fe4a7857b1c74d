package io.serac.spark

/** Lets one thread plan for the engine while its session runs on stock. */
private[spark] object Trial {
  private val running = ThreadLocal.withInitial[Boolean](() => false)

  def isRunning: Boolean = running.get

  def apply[T](planning: => T): T = {
    running.set(true)
    try planning
    finally running.remove()
  }
}
