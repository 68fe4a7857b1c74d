package io.serac.spark.nodes

import java.nio.{ByteBuffer, ByteOrder}

import io.serac.spark.stage.Feed

/** The few numbers by which one task of an operator differs from the others. */
private object Chunks {
  def ofInt(input: Int, value: Int): Feed = Feed.Chunk(input, buffer(4).putInt(value).array)

  def ofLongs(input: Int, values: Long*): Feed =
    Feed.Chunk(input, values.foldLeft(buffer(8 * values.size))(_.putLong(_)).array)

  private def buffer(size: Int) = ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN)
}
