package io.serac.spark.expressions

import org.apache.commons.collections4.map.LRUMap

/** Remembers a costly function's latest results. The planner translates a node many times. */
private final class RecentResults[A, B](compute: A => B) {
  private val results = new LRUMap[A, B](256)

  def apply(argument: A): B = synchronized(Option(results.get(argument))).getOrElse {
    val result = compute(argument)
    synchronized(results.put(argument, result))
    result
  }
}
