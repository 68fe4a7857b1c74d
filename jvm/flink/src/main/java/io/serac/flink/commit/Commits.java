package io.serac.flink.commit;

import io.serac.flink.runtime.Internals;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessageTypeInfo;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.runtime.partitioner.RebalancePartitioner;
import org.apache.iceberg.flink.sink.FlinkWriteResult;

/**
 * Makes Iceberg's sinks commit each row exactly once. The operators that decide on commits are
 * wrapped where they stand, so their ids and their state stay stock's.
 */
public final class Commits {
  private Commits() {}

  /** Takes FlinkSink's committer, and the parallelism of operators that have set none. */
  public static void repairCommitter(Transformation<?> committer, int defaultParallelism) {
    WrappingFactory.<FlinkWriteResult, Void>install(committer, FilesCommitter::new);
    Transformation<?> writer = committer.getInputs().get(0);
    if ((writer.getParallelism() > 0 ? writer.getParallelism() : defaultParallelism) > 1) {
      Internals.set(committer, "input", aligned(writer));
    }
  }

  /** The edge that Flink would choose, but on which no barrier overtakes its own files. */
  private static <T> Transformation<T> aligned(Transformation<T> writer) {
    RebalancePartitioner<T> partitioner = new RebalancePartitioner<>();
    partitioner.disableUnalignedCheckpoints();
    return new PartitionTransformation<>(writer, partitioner);
  }

  /** Takes whatever a method of the other two sinks made, and repairs their aggregator in it. */
  public static Object repairAggregator(Object made) {
    if (made instanceof DataStream<?> stream
        && stream.getType() instanceof CommittableMessageTypeInfo) {
      Transformation<?> node = stream.getTransformation();
      WrappingFactory.<CommittableMessage<Object>, Object>install(
          node instanceof PartitionTransformation ? node.getInputs().get(0) : node,
          Aggregator::new);
    }
    return made;
  }
}
