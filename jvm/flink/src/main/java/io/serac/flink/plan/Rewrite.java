package io.serac.flink.plan;

import io.serac.core.EngineException;
import io.serac.flink.read.BatchSource;
import io.serac.flink.runtime.Intercepted;
import io.serac.flink.runtime.Internals;
import io.serac.flink.runtime.Settings;
import io.serac.flink.runtime.Unsupported;
import io.serac.flink.stream.BatchPartitioner;
import io.serac.flink.stream.BatchType;
import io.serac.flink.stream.CalcOperation;
import io.serac.flink.stream.MemoryShare;
import io.serac.flink.stream.Operation;
import io.serac.flink.stream.OperationFactory;
import io.serac.flink.stream.Slot;
import io.serac.flink.stream.StatefulOperation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Supplier;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.core.memory.ManagedMemoryUseCase;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.runtime.partitioner.KeyGroupStreamPartitioner;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.types.logical.RowType;

/**
 * Puts native operations in front of a translated statement's operators, and lets batches flow
 * where all of an operator's readers are native. No operator is added or removed, so ids are
 * stock's.
 */
public final class Rewrite {
  private static final String COMES_SINGLY =
      "its rows come one by one, and converting them would cost more than it saves";

  private final Settings settings;
  private final boolean isUnaligned;
  private final Graph graph;
  private final Map<Transformation<?>, Operation> operations = new IdentityHashMap<>();
  private final Map<Transformation<?>, String> reasons = new IdentityHashMap<>();
  private final Set<Transformation<?>> batchSources =
      Collections.newSetFromMap(new IdentityHashMap<>());

  private Rewrite(Settings settings, boolean isUnaligned, List<PlanNode> nodes) {
    this.settings = settings;
    this.isUnaligned = isUnaligned;
    graph = new Graph(nodes);
  }

  /** The connectors are the statement's sources and sinks, and the factory of the first module. */
  public static void run(
      TableConfig config,
      StreamExecutionEnvironment environment,
      List<Object> connectors,
      List<PlanNode> nodes) {
    Settings settings = Settings.of(config);
    boolean hasModule = connectors.stream().anyMatch(AnyConnector.class::isInstance);
    boolean hasTables = connectors.stream().anyMatch(Intercepted::isStandIn);
    if (settings.enabled() && settings.operators() && (hasModule || hasTables)) {
      boolean isUnaligned =
          config.get(CheckpointingOptions.ENABLE_UNALIGNED)
              || environment.getCheckpointConfig().isUnalignedCheckpointsEnabled();
      Rewrite rewrite =
          new Rewrite(settings.withStrict(settings.strict() && hasModule), isUnaligned, nodes);
      rewrite.translate(config, nodes, hasTables);
      rewrite.dropUnfed();
      rewrite.report(nodes, hasTables);
      rewrite.shareMemory();
      rewrite.apply();
    }
  }

  private void translate(TableConfig config, List<PlanNode> nodes, boolean hasTables) {
    for (PlanNode node : nodes) {
      if (Translations.isOperator(node)) {
        attempt(node.transformation(), () -> Translations.of(node, config));
      }
    }
    for (Transformation<?> node : graph.operators()) {
      Stock stock = new Stock(node);
      if (stock.variant().startsWith("SinkUpsertMaterializer")) {
        attempt(node, () -> KeptRows.materializer(stock));
      } else if (hasTables && BatchSource.isNative(node) && BatchSource.canYieldBatches(node)) {
        batchSources.add(node);
      }
    }
  }

  private void attempt(Transformation<?> node, Supplier<Operation> translation) {
    try {
      Unsupported.throwIfAny(settings.loadFailure());
      operations.put(node, translation.get());
    } catch (Unsupported | EngineException e) {
      reasons.put(node, e.getMessage());
    } catch (RuntimeException e) {
      reasons.put(node, "translating it failed with " + e);
    }
  }

  private boolean sendsBatches(Transformation<?> node) {
    return (operations.containsKey(node) || batchSources.contains(node))
        && !graph.outOf(node).isEmpty()
        && graph.outOf(node).stream().allMatch(this::takesBatches);
  }

  /** An unaligned checkpoint holds the records in flight, which rescaling and stock must read. */
  private boolean takesBatches(Graph.Edge edge) {
    return operations.containsKey(edge.reader())
        && (isUnaligned ? edge.through().isEmpty() : !edge.hashes() || isKeyedBy(edge));
  }

  private static boolean isKeyedBy(Graph.Edge edge) {
    return new Stock(edge.reader()).keySelector(edge.input()) != null
        && edge.through().stream().skip(1).allMatch(node -> Graph.hashPartitioner(node) == null);
  }

  /** Dropping one operation can take the batches from another. */
  private void dropUnfed() {
    for (boolean hasDropped = true; hasDropped; ) {
      hasDropped = false;
      for (Transformation<?> node : graph.operators()) {
        if (operations.containsKey(node)
            && operations.get(node).needsBatches()
            && graph.into(node).stream().noneMatch(edge -> sendsBatches(edge.writer()))) {
          operations.remove(node);
          reasons.put(node, COMES_SINGLY);
          hasDropped = true;
        }
      }
    }
  }

  private void report(List<PlanNode> nodes, boolean hasTables) {
    for (PlanNode node : nodes) {
      Transformation<?> made = node.transformation();
      boolean isScan =
          hasTables && node.kind().equals("TableSourceScan") && BatchSource.isNative(made);
      if (isScan || Translations.isOperator(node) && operations.containsKey(made)) {
        node.explainAs("Serac" + node.description());
      } else if (Translations.isOperator(node)) {
        node.explainAs(node.description() + " [runs in Flink, because " + reasons.get(made) + "]");
      }
    }
    StringJoiner natives = new StringJoiner(", ").setEmptyValue("no operator");
    StringBuilder others = new StringBuilder();
    for (Transformation<?> node : graph.operators()) {
      String reason = reasons.get(node);
      if (operations.containsKey(node)) {
        natives.add(node.getName());
      } else if (reason != null && settings.strict() && !reason.equals(COMES_SINGLY)) {
        settings.leaveToFlink(node.getName(), reason);
      } else if (reason != null) {
        others.append(" %s runs in Flink, because %s.".formatted(node.getName(), reason));
      }
    }
    Settings.LOG.info("Serac runs {} natively.{}", natives, others);
  }

  private void shareMemory() {
    List<Transformation<?>> stateful =
        graph.operators().stream()
            .filter(node -> operations.get(node) instanceof StatefulOperation)
            .toList();
    ArrayList<Integer> windowWeights = new ArrayList<>();
    stateful.forEach(
        node -> windowWeights.addAll(node.getManagedMemoryOperatorScopeUseCaseWeights().values()));
    for (Transformation<?> node : stateful) {
      int weight =
          node.getManagedMemoryOperatorScopeUseCaseWeights()
              .getOrDefault(ManagedMemoryUseCase.OPERATOR, 1);
      node.declareManagedMemoryUseCaseAtOperatorScope(ManagedMemoryUseCase.OPERATOR, weight);
      ((StatefulOperation) operations.get(node))
          .useMemory(
              new MemoryShare(weight, windowWeights, stateful.size() - windowWeights.size()));
    }
  }

  /** All is worked out from stock's types before any of them is changed. */
  private void apply() {
    List<Runnable> changes = new ArrayList<>();
    for (Transformation<?> node : graph.operators()) {
      boolean inBatches = sendsBatches(node);
      if (operations.containsKey(node)) {
        changes.add(() -> install(node, operations.get(node), inBatches));
      }
      if (inBatches) {
        RowType type = Stock.rowType(node);
        if (batchSources.contains(node)) {
          changes.add(() -> BatchSource.install(node, type));
        }
        changes.add(() -> Internals.set(node, "outputType", new BatchType(type)));
        graph.outOf(node).forEach(edge -> changes.add(() -> carryBatches(edge, type)));
      }
    }
    changes.forEach(Runnable::run);
  }

  private void install(Transformation<?> node, Operation operation, boolean inBatches) {
    Stock stock = new Stock(node);
    operation.configure(settings, inBatches);
    if (stock.logic() instanceof KeyedProcessFunction && !erasesTimestamps(node)) {
      ((StatefulOperation) operation).keepTimestamps();
    }
    Internals.set(node, "operatorFactory", new OperationFactory(stock.factory(), operation));
    node.setName("Serac" + node.getName());
  }

  /** Whether a record's own timestamp, which few connectors read, is sure to reach no sink. */
  private boolean erasesTimestamps(Transformation<?> node) {
    return graph.outOf(node).stream()
        .map(edge -> operations.get(edge.reader()))
        .allMatch(CalcOperation.class::isInstance);
  }

  private static void carryBatches(Graph.Edge edge, RowType type) {
    for (Transformation<?> node : edge.through()) {
      Internals.set(node, "outputType", new BatchType(type));
      KeyGroupStreamPartitioner<?, ?> stock = Graph.hashPartitioner(node);
      if (stock != null) {
        KeySelector<?, ?> selector = new Stock(edge.reader()).keySelector(edge.input());
        int[] keys = Stock.fieldsOf(selector).stream().mapToInt(Integer::intValue).toArray();
        Internals.set(
            node,
            "partitioner",
            new BatchPartitioner(
                Stock.erased(selector), stock.getMaxParallelism(), Slot.shapeOf(type), keys));
      }
    }
  }
}
