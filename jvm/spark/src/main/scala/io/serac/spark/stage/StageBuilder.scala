package io.serac.spark.stage

import scala.collection.compat._
import scala.collection.mutable
import scala.jdk.CollectionConverters._
import scala.reflect.ClassTag

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression}
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.serac.Budget
import org.apache.spark.sql.types.DataType
import org.apache.spark.sql.vectorized.ColumnarBatch

import io.serac.proto
import io.serac.proto.Node
import io.serac.spark.Settings
import io.serac.spark.expressions.{ExpressionSerializer, Types}
import io.serac.spark.source.RemoteFiles
import io.serac.spark.source.files.SparkReaders

/** A tree of native operators, and for each of its tasks what that task feeds it. */
final case class Pipeline(root: Node, tasks: IndexedSeq[Seq[Feed]]) {

  /** Puts an operator on top. */
  def andThen(parent: Node.Builder): Pipeline = copy(root = parent.addChildren(root).build())

  /** Books the top operator's metrics to a slot. */
  def metered(slot: Int): Pipeline = copy(root = root.toBuilder.setMetrics(slot).build())
}

/**
 * Gathers what adjacent native nodes need, and makes the one RDD that runs them all. A dry one
 * makes only messages, and waits for no subquery. Unless it is metered, its nodes' metrics stay as
 * they are.
 */
final class StageBuilder(
    session: SparkSession,
    isDry: Boolean = false,
    val isMetered: Boolean = true) {
  private val conf = session.sessionState.conf
  private val slots = mutable.ArrayBuffer.empty[Map[String, SQLMetric]]
  private val reports = mutable.ArrayBuffer.empty[Seq[String => Long] => Unit]
  private val shared = mutable.ArrayBuffer.empty[SharedObject]
  private val upstream = mutable.Map.empty[Int, RDD[Array[Byte]]]
  private val files = mutable.Map.empty[Int, RemoteFiles]
  private val readers = mutable.Map.empty[Int, SparkReaders]
  private var inputCount = 0

  val serializer: ExpressionSerializer = new ExpressionSerializer(conf, resolveSubqueries = !isDry)

  /** Serializes bound expressions that are all computed for the same rows. */
  def messages(expressions: Seq[Expression]): java.lang.Iterable[proto.Expression] =
    serializer.graph().all(expressions)

  def newInput(): Int = {
    inputCount += 1
    inputCount - 1
  }

  def newSlot(metrics: => Map[String, SQLMetric]): Int = {
    slots += NodeMetrics.slot(if (isDry || !isMetered) Map.empty else metrics)
    slots.size - 1
  }

  /** Has each task call `report` with what its slots hold at the end. */
  def afterEachRun(report: Seq[String => Long] => Unit): Unit = reports += report

  def useFiles(input: Int, remote: RemoteFiles): Unit = files(input) = remote

  def useReaders(input: Int, spark: SparkReaders): Unit = readers(input) = spark

  def readBlocks(blocks: RDD[Array[Byte]], output: Seq[Attribute]): Pipeline =
    read(blocks, StageBuilder.blockSource(_, output))

  def readRows(rows: RDD[InternalRow], output: Seq[Attribute]): Pipeline = {
    val types = output.map(_.dataType).toArray
    read(
      rows.mapPartitions(Rows.toChunks(_, types)),
      input => Node.newBuilder().setRowSource(StageBuilder.source(input, output)).build()
    )
  }

  def readColumns(batches: RDD[ColumnarBatch], output: Seq[Attribute]): Pipeline = {
    val types = output.map(_.dataType).toArray
    read(
      batches.mapPartitions { partition =>
        val chunks = new ColumnChunks(types)
        partition.flatMap(chunks.of)
      },
      input => Node.newBuilder().setColumnSource(StageBuilder.source(input, output)).build()
    )
  }

  /** Takes chunks from [[ArrowChunks]]. The first columns may be kept ones. */
  def readArrow(chunks: RDD[Array[Byte]], types: Seq[DataType], kept: Int = 0): Pipeline = {
    val source =
      proto.ArrowSource.newBuilder().addAllTypes(types.map(Types.toProto).asJava).setKept(kept)
    read(chunks, input => Node.newBuilder().setArrowSource(source.setInput(input)).build())
  }

  /** Starts a pipeline with a node, which is given the number of the chunks' input. */
  def read(chunks: RDD[Array[Byte]], node: Int => Node): Pipeline = {
    val input = newInput()
    upstream(input) = chunks
    Pipeline(node(input), chunks.partitions.toIndexedSeq.map(p => Seq(Feed.Upstream(input, p))))
  }

  /** Asks for a join table by bound keys. Returns its index, and a node that reads its rows. */
  def shareTable(
      source: BlockSet,
      output: Seq[Attribute],
      keys: Seq[Expression],
      bounds: ExpressionSerializer => java.lang.Iterable[proto.Bound]): (Int, Node) = {
    val input = newInput()
    val table = proto.SharedBuild.newBuilder().setKind(proto.SharedBuild.Kind.JOIN_TABLE)
    val own = new StageBuilder(session)
    table.addAllBounds(bounds(own.serializer))
    (share(own, table, source, output, keys, Some(input)), StageBuilder.blockSource(input, output))
  }

  /** Asks for a filter of a bound key's values, and returns its index. */
  def shareFilter(source: BlockSet, output: Seq[Attribute], key: Expression): Int = {
    val filter = proto.SharedBuild
      .newBuilder()
      .setKind(proto.SharedBuild.Kind.KEY_FILTER)
      .setFilterBytes(Budget.executorBytes(session.sparkContext) / StageBuilder.FiltersPerExecutor)
    share(new StageBuilder(session), filter, source, output, Seq(key), None)
  }

  private def share(
      own: StageBuilder,
      build: proto.SharedBuild.Builder,
      source: BlockSet,
      output: Seq[Attribute],
      keys: Seq[Expression],
      input: Option[Int]
  ): Int = {
    build.addAllKeys(own.messages(keys))
    val plan = own.plan(StageBuilder.blockSource(own.newInput(), output))
    val message = build.setPlan(plan).build().toByteArray
    shared += new SharedObject(source, message, own.serializer.hostExpressions, input)
    shared.size - 1
  }

  private def plan(root: Node): proto.Plan.Builder = {
    val tables = proto.TableOptions
      .newBuilder()
      .setDenseKeys(Settings.DenseKeys(conf))
      .setPackedKeys(Settings.PackedKeys(conf))
      .setPrefetch(Settings.Prefetch(conf))
      .setPartitioning(Settings.TablePartitioning(conf))
    proto.Plan
      .newBuilder()
      .setRoot(root)
      .addAllSubexpressions(serializer.subexpressions)
      .setBatchRows(Settings.BatchRows(conf))
      .setMetricSlots(slots.size)
      .setTables(tables)
      .setSpillThreshold(Settings.SpillThreshold(conf))
      .setOvercommitBytes(Settings.Overcommit(conf))
  }

  def program(root: Node, partitioning: Option[proto.Partitioning]): Program = {
    val message = plan(root)
    partitioning.foreach(message.setPartitioning)
    val gpu = Option.when(Settings.Gpu(conf))(GpuUse(newInput(), session.sparkContext.isLocal))
    gpu.foreach { use =>
      message.setGpu(
        proto.Gpu.newBuilder()
          .setInput(use.input)
          .setMinRows(Settings.GpuMinRows(conf).toLong)
          .setTasks(Settings.GpuTasks(conf)))
    }
    new Program(
      message.build().toByteArray,
      serializer.hostExpressions,
      slots.toArray,
      reports.toArray,
      shared.toArray,
      Settings.SharedTables(conf),
      files.toMap,
      readers.toMap,
      gpu
    )
  }

  private def rdd[T: ClassTag](pipeline: Pipeline, partitioning: Option[proto.Partitioning])(
      results: (Option[Destination] => TaskRun) => Iterator[T]
  ): RDD[T] = {
    val whole = program(pipeline.root, partitioning)
    new StageRDD(session.sparkContext, whole, upstream.toMap, this, pipeline, results)
  }

  def batches(pipeline: Pipeline, types: Seq[DataType]): RDD[ColumnarBatch] = {
    val array = types.toArray
    rdd(pipeline, None)(start => start(None).batches(array))
  }

  def rows(pipeline: Pipeline, width: Int): RDD[InternalRow] =
    rdd(pipeline, None)(start => start(None).rowChunks.flatMap(Rows.ofChunk(_, width)))

  /** Returns chunks for [[Rows.ofChunk]]. */
  def rowChunks(pipeline: Pipeline): RDD[Array[Byte]] =
    rdd(pipeline, None)(start => start(None).rowChunks)

  /** Returns (partition, block) pairs. */
  def blocks(pipeline: Pipeline, partitioning: proto.Partitioning): RDD[(Int, Array[Byte])] =
    rdd(pipeline, Some(partitioning))(start => new TaskBlocks(start(None)))

  /** Returns the blocks alone. */
  def bareBlocks(pipeline: Pipeline, partitioning: proto.Partitioning): RDD[Array[Byte]] =
    rdd(pipeline, Some(partitioning))(start => new TaskBlocks(start(None)).map(_._2))

  /** Returns one result for each task of a pipeline that writes files. */
  def files[T: ClassTag](pipeline: Pipeline, task: (Destination => TaskRun) => T): RDD[T] =
    rdd(pipeline, None)(start => Iterator.single(task(destination => start(Some(destination)))))
}

object StageBuilder {

  /** So many key filters of the largest size would fill an executor's memory. */
  private val FiltersPerExecutor = 32

  /** The pipeline whose batches these are, if it is native, for more operators to be put on. */
  def behind(batches: RDD[ColumnarBatch]): Option[(StageBuilder, Pipeline)] = batches match {
    case native: StageRDD[_] => Some((native.stage, native.pipeline))
    case _ => None
  }

  private def source(input: Int, output: Seq[Attribute]): proto.Source.Builder =
    proto.Source.newBuilder().setInput(input).addAllTypes(output.map(a =>
      Types.toProto(a.dataType)).asJava)

  def blockSource(input: Int, output: Seq[Attribute]): Node =
    Node.newBuilder().setBlockSource(source(input, output)).build()
}
