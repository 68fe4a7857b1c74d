package io.serac.spark.nodes

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.Row
import org.apache.spark.sql.catalyst.{CatalystTypeConverters, InternalRow}
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.execution.{CollectMetricsExec, SparkPlan}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.{BooleanType, DataType}
import org.apache.spark.util.CollectionAccumulator

import io.serac.proto
import io.serac.spark.stage.{Pipeline, StageBuilder}

/** How the engine computes the partial `buffers` of some `calls`, from bound `aggregates`. */
final class Observed(
    val calls: Seq[AggregateExpression],
    val aggregates: Seq[NativeAggregate],
    val buffers: Seq[Expression])
    extends Serializable

/**
 * `observe`. Each task aggregates the rows as they pass, and reports Spark's partial buffers, which
 * the driver merges. It stays of Spark's class, by which listeners and `Observation` find it.
 */
final class SeracCollectMetricsExec(
    label: String,
    written: Seq[NamedExpression],
    input: SparkPlan,
    val observed: Observed)
    extends CollectMetricsExec(label, written, input)
    with SeracExec {

  @transient private lazy val reports = sparkContext.collectionAccumulator[InternalRow]

  override def nodeName: String = "SeracCollectMetrics"

  override protected def otherCopyArgs: Seq[AnyRef] = Seq(observed)

  override protected def emit(stage: StageBuilder): Pipeline = {
    val graph = stage.serializer.graph()
    graph.expect(observed.aggregates.flatMap(_.children))
    val aggregate = proto.Aggregate.newBuilder()
      .addAllAggregates(observed.aggregates.map(_.message(stage, graph)).asJava)
    val report = ReportRow(LazyRows.references(observed.buffers, 0), reports)
    val observe = proto.Observe.newBuilder()
      .setAggregate(aggregate)
      .addAllValues(stage.messages(observed.buffers))
      .setReport(stage.serializer(report, Nil))
    SeracExec.pipeline(stage, child)
      .andThen(proto.Node.newBuilder().setObserve(observe))
      .metered(stage.newSlot(metrics))
  }

  override def resetMetrics(): Unit = {
    reports.reset()
    super.resetMetrics()
  }

  override def collectedMetrics: Row = SQLConf.withExistingConf(conf) {
    val rows = reports.value.asScala.toList
    val widths = observed.calls.map(_.aggregateFunction.aggBufferAttributes.size)
    val results = observed.calls.zip(widths.scanLeft(0)(_ + _)).map { case (call, offset) =>
      call.resultId -> Literal(merged(call.aggregateFunction, rows, offset), call.dataType)
    }.toMap
    val values = metricExpressions.map(_.transformDown { case call: AggregateExpression =>
      results(call.resultId)
    }.eval())
    CatalystTypeConverters.createToScalaConverter(metricsSchema)(InternalRow.fromSeq(values))
      .asInstanceOf[Row]
  }

  /** The result of a function whose buffers lie in `rows` from the column `offset` on. */
  private def merged(function: AggregateFunction, rows: Seq[InternalRow], offset: Int): Any = {
    val own = function.aggBufferAttributes
    val buffer = new GenericInternalRow(own.size)
    val parts = rows.map { row =>
      InternalRow.fromSeq(own.indices.map(i => row.get(offset + i, own(i).dataType)))
    }
    function match {
      case declared: DeclarativeAggregate =>
        new InterpretedMutableProjection(declared.initialValues).target(buffer)(InternalRow.empty)
        val both = own ++ declared.inputAggBufferAttributes
        val merge = new InterpretedMutableProjection(declared.mergeExpressions, both).target(buffer)
        parts.foreach(part => merge(new JoinedRow(buffer, part)))
        BindReferences.bindReference(declared.evaluateExpression, own).eval(buffer)
      case other =>
        val placed = other.asInstanceOf[ImperativeAggregate]
          .withNewMutableAggBufferOffset(0).withNewInputAggBufferOffset(0)
        placed.initialize(buffer)
        parts.foreach(placed.merge(buffer, _))
        placed.eval(buffer)
    }
  }

  override protected def withNewChildInternal(newChild: SparkPlan): CollectMetricsExec =
    new SeracCollectMetricsExec(name, metricExpressions, newChild, observed)
}

/** Adds its children's values to an accumulator. The engine calls it once for each task. */
private final case class ReportRow(
    children: Seq[Expression],
    reports: CollectionAccumulator[InternalRow])
    extends Expression
    with CodegenFallback {
  override def dataType: DataType = BooleanType
  override def nullable: Boolean = false

  override def eval(row: InternalRow): Any = {
    reports.add(InternalRow.fromSeq(children.map(_.eval(row))).copy())
    true
  }

  override protected def withNewChildrenInternal(newChildren: IndexedSeq[Expression]): Expression =
    copy(children = newChildren)
}
