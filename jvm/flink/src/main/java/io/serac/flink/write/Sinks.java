package io.serac.flink.write;

import io.serac.flink.commit.Commits;
import io.serac.flink.runtime.Intercepted;
import io.serac.flink.runtime.Internals;
import io.serac.flink.runtime.Settings;
import io.serac.flink.runtime.Unsupported;
import java.util.List;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.SinkTransformation;
import org.apache.flink.streaming.runtime.operators.sink.SinkWriterOperatorFactory;
import org.apache.iceberg.flink.sink.IcebergSink;
import org.apache.iceberg.flink.sink.dynamic.DynamicIcebergSink;

/** Finds the writers and committers that one of Iceberg's three sink builders has appended. */
public final class Sinks {
  private static final String FORWARD_RESULTS = "forwardWriteResults";

  private Sinks() {}

  /** Returns the sink that the job now has, which may be another with the same name and id. */
  @SuppressWarnings("unchecked")
  public static <T> DataStreamSink<T> accelerate(DataStreamSink<T> stock, Settings settings) {
    if (!settings.enabled()) {
      return stock;
    }
    SinkTransformation<T, ?> node = (SinkTransformation<T, ?>) stock.getTransformation();
    Sink<T> sink = node.getSink();
    try {
      Internals.requireKnownSinks();
      if (sink instanceof IcebergSink) {
        return replace(node, Writers.ofOneTable(sink, settings));
      }
      if (sink instanceof DynamicIcebergSink) {
        Internals.set(
            sink, FORWARD_RESULTS, replaceForward(Internals.get(sink, FORWARD_RESULTS), settings));
        return replace(node, Writers.ofManyTables(sink, settings));
      }
      Transformation<?> committer = node.getInputs().get(0);
      var writer = (OneInputTransformation<?, ?>) committer.getInputs().get(0);
      Commits.repairCommitter(
          committer, node.getInputStream().getExecutionEnvironment().getParallelism());
      Writers.replaceInOperator(writer.getOperator(), settings);
    } catch (Unsupported e) {
      settings.fallBack("a write", e.getMessage());
    }
    return stock;
  }

  private static <T> DataStreamSink<T> replace(SinkTransformation<T, ?> old, Sink<T> sink) {
    DataStreamSink<T> added =
        old.getInputStream().sinkTo(Intercepted.of(sink, Commits::repairAggregator));
    takePlace(old.getInputStream().getExecutionEnvironment(), old, added.getTransformation());
    return added;
  }

  /** The dynamic sink has a second writer, for records that need no shuffle. */
  @SuppressWarnings("unchecked")
  private static <T, R> DataStream<CommittableMessage<R>> replaceForward(
      DataStream<CommittableMessage<R>> results, Settings settings) {
    var old = (OneInputTransformation<T, CommittableMessage<R>>) results.getTransformation();
    Sink<T> sink = ((SinkWriterOperatorFactory<T, R>) old.getOperatorFactory()).getSink();
    var writers = new SinkWriterOperatorFactory<T, R>(Writers.ofManyTables(sink, settings));
    StreamExecutionEnvironment environment = results.getExecutionEnvironment();
    DataStream<CommittableMessage<R>> added =
        new DataStream<>(environment, (Transformation<T>) old.getInputs().get(0))
            .transform(old.getName(), results.getType(), writers);
    takePlace(environment, old, added.getTransformation());
    return added;
  }

  private static void takePlace(
      StreamExecutionEnvironment environment, Transformation<?> old, Transformation<?> added) {
    added.setName(old.getName());
    added.setUid(old.getUid());
    added.setParallelism(old.getParallelism(), old.isParallelismConfigured());
    old.getSlotSharingGroup().ifPresent(added::setSlotSharingGroup);
    List<Transformation<?>> all = environment.getTransformations();
    all.removeIf(node -> node == added);
    all.replaceAll(node -> node == old ? added : node);
  }
}
