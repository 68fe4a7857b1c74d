package io.serac.spark.nodes

import java.nio.ByteBuffer

import scala.util.hashing.MurmurHash3

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}

import io.serac.proto
import io.serac.proto.Draw.Kind
import io.serac.spark.stage.StageBuilder

/**
 * A function whose values follow from a seed, the task's number and the row's place in the task.
 */
final case class Draw(kind: Kind, seed: Long = 0) {
  def seedOf(task: Int): Long = kind match {
    case Kind.ROW_ID => task.toLong << Draw.RowIdBits
    case Kind.UNIFORM | Kind.NORMAL => Draw.scrambled(seed + task)
    case _ => seed + task
  }
}

object Draw {
  private val RowIdBits = 33

  val functionNames: Seq[String] =
    Seq("monotonically_increasing_id", "spark_partition_id", "rand", "randn", "uuid")

  def of(e: Expression): Option[Draw] = e match {
    case AnyOrder(function) => of(function)
    case _: MergeRowId | _: MonotonicallyIncreasingID => Some(Draw(Kind.ROW_ID))
    case _: SparkPartitionID => Some(Draw(Kind.PARTITION))
    case random: Rand => Some(Draw(Kind.UNIFORM, number(random.child)))
    // The engine's are not Spark's own values, which only a user's seed would show.
    case random: Randn if random.hideSeed => Some(Draw(Kind.NORMAL, number(random.child)))
    case uuid: Uuid => uuid.randomSeed.map(Draw(Kind.UUID, _))
    case _ => None
  }

  private def number(seed: Expression): Long =
    Option(seed.eval()).fold(0L)(_.asInstanceOf[Number].longValue)

  /** The state in which Spark's xorshift generator starts. */
  private def scrambled(number: Long): Long = {
    val bytes = ByteBuffer.allocate(8).putLong(number).array
    val low = MurmurHash3.bytesHash(bytes, MurmurHash3.arraySeed)
    MurmurHash3.bytesHash(bytes, low).toLong << 32 | Integer.toUnsignedLong(low)
  }
}

/** Adds a value for every row, as the last column. */
case class SeracDrawExec(draw: Draw, child: SparkPlan)(val original: Original)
    extends UnaryExecNode
    with LazyReplacement {

  override lazy val deterministic: Boolean = false

  override protected def emitLazily(stage: StageBuilder, columns: Seq[Int]): LazyRows = {
    val passed = columns.filter(_ < child.output.size)
    val input = stage.newInput()
    val message = proto.Draw.newBuilder().setInput(input).setKind(draw.kind)
    val rows = readLazily(stage, child, passed)
      .seeded(input, Iterator.from(0).map(draw.seedOf))
      .andThen(proto.Node.newBuilder().setDraw(message))
      .metered(stage.newSlot(metrics))
    val present = passed :+ child.output.size
    val drawn = LazyRows.references(output.takeRight(1), rows.width)
    rows.copy(width = rows.width + 1, columns = rows.columns ++ drawn)
      .select(columns.map(present.indexOf(_)))
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)(original)
}
