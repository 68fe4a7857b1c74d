package io.serac.flink.plan;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.UnionTransformation;
import org.apache.flink.streaming.runtime.partitioner.GlobalPartitioner;
import org.apache.flink.streaming.runtime.partitioner.KeyGroupStreamPartitioner;

/**
 * Who reads whom among a statement's transformations. Their own equality changes with their names.
 */
final class Graph {
  /** From one operator to another, through any partitions and unions, nearest the reader first. */
  record Edge(
      Transformation<?> writer,
      Transformation<?> reader,
      int input,
      List<Transformation<?>> through) {
    boolean hashes() {
      return through.stream().anyMatch(node -> hashPartitioner(node) != null);
    }
  }

  private final List<Transformation<?>> operators = new ArrayList<>();
  private final Map<Transformation<?>, List<Edge>> inputs = new IdentityHashMap<>();
  private final Map<Transformation<?>, List<Edge>> outputs = new IdentityHashMap<>();

  Graph(List<PlanNode> nodes) {
    nodes.stream()
        .map(PlanNode::transformation)
        .filter(node -> !isVirtual(node))
        .forEach(this::add);
  }

  static KeyGroupStreamPartitioner<?, ?> hashPartitioner(Transformation<?> node) {
    return node instanceof PartitionTransformation<?> partition
            && partition.getPartitioner() instanceof KeyGroupStreamPartitioner<?, ?> hash
        ? hash
        : null;
  }

  private static boolean isVirtual(Transformation<?> node) {
    return node instanceof UnionTransformation
        || hashPartitioner(node) != null
        || node instanceof PartitionTransformation<?> partition
            && partition.getPartitioner() instanceof GlobalPartitioner;
  }

  private void add(Transformation<?> node) {
    if (inputs.putIfAbsent(node, new ArrayList<>()) == null) {
      outputs.put(node, new ArrayList<>());
      for (int i = 0; i < node.getInputs().size(); i++) {
        connect(node.getInputs().get(i), node, i, List.of());
      }
      operators.add(node);
    }
  }

  private void connect(
      Transformation<?> from,
      Transformation<?> reader,
      int input,
      List<Transformation<?>> through) {
    if (isVirtual(from)) {
      List<Transformation<?>> longer = new ArrayList<>(through);
      longer.add(from);
      from.getInputs().forEach(next -> connect(next, reader, input, longer));
      return;
    }
    add(from);
    Edge edge = new Edge(from, reader, input, through);
    inputs.get(reader).add(edge);
    outputs.get(from).add(edge);
  }

  /** Each after its inputs. */
  List<Transformation<?>> operators() {
    return operators;
  }

  List<Edge> into(Transformation<?> node) {
    return inputs.get(node);
  }

  List<Edge> outOf(Transformation<?> node) {
    return outputs.get(node);
  }
}
