package io.serac.flink.read;

import io.serac.flink.runtime.Internals;
import io.serac.flink.runtime.Unsupported;
import io.serac.flink.stream.Batch;
import io.serac.flink.stream.BatchSender;
import io.serac.flink.stream.Slot;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.groups.OperatorMetricGroup;
import org.apache.flink.streaming.api.transformations.SourceTransformation;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.flink.source.IcebergSource;
import org.apache.iceberg.flink.source.enumerator.IcebergEnumeratorState;
import org.apache.iceberg.flink.source.reader.SerializableRecordEmitter;
import org.apache.iceberg.flink.source.split.IcebergSourceSplit;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;

/** Iceberg's source, for a job in which native operators alone read it: it emits batches. */
public record BatchSource(IcebergSource<Object> stock, SerializableRecordEmitter<Object> emitter)
    implements Source<Object, IcebergSourceSplit, IcebergEnumeratorState> {
  private static final String READER = "readerFunction";
  private static final String EMITTER = "emitter";

  /** Whether the engine reads a source, in batches or not. */
  public static boolean isNative(Transformation<?> node) {
    try {
      return node instanceof SourceTransformation<?, ?, ?> scan
          && scan.getSource() instanceof IcebergSource<?> source
          && Internals.get(source, READER) instanceof NativeReaderFunction
          && Internals.get(source, EMITTER) != null;
    } catch (Unsupported e) {
      return false; // as was said when the source was made
    }
  }

  /** Whether a native source's columns are flat, and have the types that the planner expects. */
  public static boolean canYieldBatches(Transformation<?> node) {
    List<NestedField> columns = readerOf(node).schema().columns();
    return node.getOutputType() instanceof InternalTypeInfo<?> rows
        && rows.toLogicalType() instanceof RowType type
        && columns.size() == type.getFieldCount()
        && IntStream.range(0, columns.size())
            .allMatch(i -> matches(columns.get(i).type(), type.getTypeAt(i)));
  }

  private static boolean matches(Type stored, LogicalType planned) {
    Slot slot = Slot.of(planned);
    return switch (stored.typeId()) {
      case BOOLEAN -> slot == Slot.BOOLEAN;
      case INTEGER, DATE -> slot == Slot.INT;
      case LONG -> slot == Slot.LONG;
      case FLOAT -> slot == Slot.FLOAT;
      case DOUBLE -> slot == Slot.DOUBLE;
      case DECIMAL -> planned instanceof DecimalType;
      case TIMESTAMP -> slot == Slot.MILLIS || slot == Slot.NANOS;
      case STRING, BINARY, FIXED -> slot == Slot.TEXT;
      default -> false;
    };
  }

  @SuppressWarnings("unchecked")
  private static IcebergSource<Object> sourceOf(Transformation<?> node) {
    return (IcebergSource<Object>) ((SourceTransformation<?, ?, ?>) node).getSource();
  }

  private static NativeReaderFunction<?> readerOf(Transformation<?> node) {
    return Internals.get(sourceOf(node), READER);
  }

  /** Makes a source that can yield batches do so. */
  public static void install(Transformation<?> node, RowType type) {
    BatchSource source = new BatchSource(sourceOf(node), Internals.get(sourceOf(node), EMITTER));
    readerOf(node).yieldBatches(Slot.shapeOf(type));
    Internals.set(node, "source", source);
  }

  @Override
  public SourceReader<Object, IcebergSourceSplit> createReader(SourceReaderContext context) {
    OperatorMetricGroup metrics = Internals.get(context.metricGroup(), "parentMetricGroup");
    BatchSender sender = new BatchSender(metrics);
    Counter rowsRead = metrics.getIOMetricGroup().getNumRecordsInCounter();
    SerializableRecordEmitter<Object> sendsBatches =
        (element, output, split) -> {
          if (element.record() instanceof Batch batch) {
            sender.send(batch, () -> emitter.emitRecord(element, output, split));
            rowsRead.inc(batch.count() - batch.rounds());
          } else {
            emitter.emitRecord(element, output, split);
          }
        };
    Internals.set(stock, EMITTER, sendsBatches);
    return stock.createReader(context);
  }

  @Override
  public Boundedness getBoundedness() {
    return stock.getBoundedness();
  }

  @Override
  public SplitEnumerator<IcebergSourceSplit, IcebergEnumeratorState> createEnumerator(
      SplitEnumeratorContext<IcebergSourceSplit> context) {
    return stock.createEnumerator(context);
  }

  @Override
  public SplitEnumerator<IcebergSourceSplit, IcebergEnumeratorState> restoreEnumerator(
      SplitEnumeratorContext<IcebergSourceSplit> context, IcebergEnumeratorState state) {
    return stock.restoreEnumerator(context, state);
  }

  @Override
  public SimpleVersionedSerializer<IcebergSourceSplit> getSplitSerializer() {
    return stock.getSplitSerializer();
  }

  @Override
  public SimpleVersionedSerializer<IcebergEnumeratorState> getEnumeratorCheckpointSerializer() {
    return stock.getEnumeratorCheckpointSerializer();
  }
}
