package io.serac.spark.stage

import java.util.UUID

import scala.util.Using

import org.apache.spark.{Dependency, Partition, TaskContext}
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.Attribute

/** All the blocks of an exchange, as any executor can read them. */
trait BlockSet extends Serializable {
  def id: UUID

  /** What Spark must recompute if the blocks are lost. */
  def dependencies: Seq[Dependency[_]]

  def readAll(task: TaskContext): Iterator[Array[Byte]]
}

final class BroadcastBlocks(broadcast: Broadcast[Any]) extends BlockSet {
  override val id: UUID = UUID.randomUUID()

  override def dependencies: Seq[Dependency[_]] = Nil

  override def readAll(task: TaskContext): Iterator[Array[Byte]] = blocks

  private def blocks = broadcast.value.asInstanceOf[Array[Array[Byte]]].iterator

  /** Decodes the blocks on the driver. */
  def rows(session: SparkSession, output: Seq[Attribute]): Array[InternalRow] = {
    val stage = new StageBuilder(session)
    val input = stage.newInput()
    val program = stage.program(StageBuilder.blockSource(input, output), None)
    Using.resource(TaskRun.onDriver(program, Map(input -> blocks))) { run =>
      run.rowChunks.flatMap(Rows.ofChunk(_, output.size)).toArray
    }
  }
}

/** A shuffle's rows, for JVM operators. Native ones read `blocks`, and this is never computed. */
final class BlockRowsRDD private (val blocks: RDD[Array[Byte]], rows: RDD[InternalRow])
    extends RDD[InternalRow](rows) {
  override protected def getPartitions: Array[Partition] = rows.partitions

  override protected def getPreferredLocations(partition: Partition): Seq[String] =
    blocks.preferredLocations(blocks.partitions(partition.index))

  override def compute(partition: Partition, task: TaskContext): Iterator[InternalRow] =
    rows.iterator(partition, task)
}

object BlockRowsRDD {
  def apply(
      session: SparkSession,
      blocks: RDD[Array[Byte]],
      output: Seq[Attribute]): BlockRowsRDD = {
    val stage = new StageBuilder(session)
    new BlockRowsRDD(blocks, stage.rows(stage.readBlocks(blocks, output), output.size))
  }
}
