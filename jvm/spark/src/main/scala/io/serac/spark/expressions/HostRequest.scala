package io.serac.spark.expressions

import org.apache.spark.unsafe.Platform

/** The engine's request to evaluate an expression. host_request.h has its layout. */
private final class HostRequest(bytes: Array[Byte]) {
  private def word(index: Int) = Platform.getLong(bytes, Platform.BYTE_ARRAY_OFFSET + 8L * index)

  def rowCount: Int = word(0).toInt
  def values: Long = word(1)
  def nulls: Long = word(2)
  def room: Long = word(3)
  def roomBytes: Long = word(4)
  def argumentValues(argument: Int): Long = word(5 + 2 * argument)
  def argumentNulls(argument: Int): Long = word(6 + 2 * argument)
}
