package io.serac.spark.nodes

import scala.collection.compat._

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.physical._
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.serac.Internals

import io.serac.proto
import io.serac.proto.Partitioning.Kind
import io.serac.spark.expressions.{NestedOrder, Unsupported}
import io.serac.spark.stage.{Pipeline, StageBuilder}

/** Spark's partitionings as messages. */
object Partitionings {
  private val MaxSampleRows = 1000000L

  def single: proto.Partitioning.Builder = start(Kind.SINGLE, 1)

  private def start(kind: Kind, partitions: Int) =
    proto.Partitioning.newBuilder().setKind(kind).setPartitions(partitions).setCompress(true)

  /** The expressions that a partitioning evaluates. */
  def keys(partitioning: Partitioning): Seq[Expression] = partitioning match {
    case hash: HashPartitioning => hash.expressions
    case range: RangePartitioning => range.ordering.map(_.child)
    case SinglePartition | RoundRobinPartitioning(_) => Nil
    case _ => throw new Unsupported("its way of partitioning rows is not native")
  }

  /** For a range partitioning, this runs the child once to sample it. */
  def message(partitioning: Partitioning, child: SparkPlan, session: SparkSession)(
      stage: StageBuilder
  ): proto.Partitioning.Builder = {
    val count = partitioning.numPartitions
    val bound = BindReferences.bindReferences(keys(partitioning), child.output)
    partitioning match {
      case _ if count == 1 => single
      case _: HashPartitioning => start(Kind.HASH, count).addAllHashKeys(stage.messages(bound))
      case RangePartitioning(ordering, _) =>
        val order =
          ordering.lazyZip(bound).map((key, value) => reordered(key, NestedOrder.key(value)))
        start(Kind.RANGE, count)
          .addAllRangeKeys(SeracSortExec.keys(stage, order))
          .addAllRangeBounds(stage.messages(bounds(order, count, child, session)))
      case _ => start(Kind.ROUND_ROBIN, count).setFirstPartitionInput(stage.newInput())
    }
  }

  /** Under round-robin, tells each task to start dealing where Spark's would. */
  def withTaskFeeds(rows: Pipeline, message: proto.PartitioningOrBuilder): Pipeline =
    if (!message.hasFirstPartitionInput) rows
    else {
      rows.copy(tasks = rows.tasks.zipWithIndex.map { case (feeds, task) =>
        val first = Internals.firstDealtPartition(task, message.getPartitions)
        Chunks.ofInt(message.getFirstPartitionInput, first) +: feeds
      })
    }

  /** A key's direction, over another expression. */
  def reordered(key: SortOrder, value: Expression): SortOrder =
    SortOrder(value, key.direction, key.nullOrdering, Nil)

  private def bounds(order: Seq[SortOrder], count: Int, child: SparkPlan, session: SparkSession) = {
    val stage = new StageBuilder(session)
    val keys =
      SeracExec.pipeline(stage, child).andThen(SeracExec.project(stage, order.map(_.child)))
    val wanted = session.sessionState.conf.rangeExchangeSampleSizePerPartition.toLong * count
    val perTask = 2 * math.min(wanted, MaxSampleRows) / math.max(keys.tasks.size, 1) + 1
    val sample = proto.Node.newBuilder().setSample(proto.Sample.newBuilder().setRows(perTask.toInt))
    val types = order.map(_.dataType)
    val rows = stage.rows(keys.andThen(sample), types.size + 1).map(_.copy()).collect().toSeq
    val ordering: Ordering[InternalRow] = RowOrdering.create(
      order.zipWithIndex.map { case (key, i) => reordered(key, BoundReference(i, types(i), true)) },
      Nil
    )
    Internals
      .rangeBounds(rows.map(row => (row, row.getFloat(types.size))), count, ordering)
      .flatMap(row => types.indices.map(i => Literal(row.get(i, types(i)), types(i))))
  }
}
