package io.serac.flink;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.legacy.table.connector.source.SourceFunctionProvider;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.functions.sink.legacy.SinkFunction;
import org.apache.flink.streaming.api.functions.source.legacy.SourceFunction;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.legacy.SinkFunctionProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.flink.source.ScanContext;

/**
 * The connector `scripted`. A source emits a list of changes, as far as a test lets it. A sink
 * keeps what it gets in its state, and hands that over at the end, so that a lost or repeated row
 * shows.
 */
@SuppressWarnings("deprecation")
public final class ScriptedTables implements DynamicTableSourceFactory, DynamicTableSinkFactory {
  static final Map<String, List<RowData>> INPUTS = new ConcurrentHashMap<>();
  private static final Map<String, List<String>> OUTPUTS = new ConcurrentHashMap<>();
  static final Map<String, Integer> POSITIONS = new ConcurrentHashMap<>();
  static final AtomicInteger RECEIVED = new AtomicInteger();

  /** Precedes each row of an output, since rescaling mixes them. It always has ten digits. */
  private static final AtomicLong ORDER = new AtomicLong(1_000_000_000);

  /** Of each input. Sources end when it is over 100. */
  static volatile int percentAllowed;

  /** Raising it fails every source that is running. */
  static volatile int failures;

  /** Called by sinks with the number of rows that they have received. */
  static volatile IntConsumer onRow = count -> {};

  static void reset(int percent) {
    OUTPUTS.clear();
    POSITIONS.clear();
    RECEIVED.set(0);
    percentAllowed = percent;
    onRow = count -> {};
  }

  static Map<String, List<String>> outputs() {
    Map<String, List<String>> outputs = new TreeMap<>();
    OUTPUTS.forEach(
        (name, rows) ->
            outputs.put(name, rows.stream().sorted().map(row -> row.substring(10)).toList()));
    return outputs;
  }

  static boolean hasEmittedAllAllowed() {
    return !POSITIONS.isEmpty()
        && POSITIONS.entrySet().stream().allMatch(at -> at.getValue() >= allowed(at.getKey()));
  }

  private static int allowed(String name) {
    return INPUTS.get(name).size() * Math.min(percentAllowed, 100) / 100;
  }

  @Override
  public String factoryIdentifier() {
    return "scripted";
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }

  private static boolean hasKey(Context context) {
    return context.getPrimaryKeyIndexes().length > 0;
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    Map<String, String> options = context.getCatalogTable().getOptions();
    ChangelogMode mode =
        switch (options.getOrDefault("changes", "")) {
          case "retract" -> ChangelogMode.all();
          case "upsert" -> ChangelogMode.upsert(false);
          default -> ChangelogMode.insertOnly();
        };
    return new Input(options.get("name"), mode);
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    RowType type = (RowType) context.getPhysicalRowDataType().getLogicalType();
    return new Capture(context.getCatalogTable().getOptions().get("name"), type, hasKey(context));
  }

  private record Input(String name, ChangelogMode getChangelogMode) implements ScanTableSource {
    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
      return SourceFunctionProvider.of(new Emitter(name), false);
    }

    @Override
    public DynamicTableSource copy() {
      return this;
    }

    @Override
    public String asSummaryString() {
      return name;
    }
  }

  private record Capture(String name, RowType type, boolean upserts) implements DynamicTableSink {
    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
      return upserts ? ChangelogMode.upsert(false) : requested;
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
      return SinkFunctionProvider.of(new Keeper(name, type));
    }

    @Override
    public DynamicTableSink copy() {
      return this;
    }

    @Override
    public String asSummaryString() {
      return name;
    }
  }

  private static final class Emitter implements SourceFunction<RowData>, CheckpointedFunction {
    private static final long serialVersionUID = 1L;

    private final String name;
    private transient ListState<Integer> state;
    private transient int position;
    private volatile boolean isCancelled;

    Emitter(String name) {
      this.name = name;
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
      state =
          context
              .getOperatorStateStore()
              .getListState(new ListStateDescriptor<>("position", Integer.class));
      state.get().forEach(saved -> position = saved);
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
      state.update(List.of(position));
    }

    @Override
    public void run(SourceContext<RowData> context) throws InterruptedException {
      int failuresBefore = failures;
      List<RowData> rows = INPUTS.get(name);
      while (!isCancelled && (position < rows.size() || percentAllowed <= 100)) {
        if (failures != failuresBefore) {
          throw new IllegalStateException("the failure that the test asked for");
        }
        POSITIONS.put(name, position);
        if (position >= allowed(name)) {
          Thread.sleep(5);
          continue;
        }
        synchronized (context.getCheckpointLock()) {
          context.collectWithTimestamp(rows.get(position), position / 7);
          position++;
        }
      }
    }

    @Override
    public void cancel() {
      isCancelled = true;
    }
  }

  private static final class Keeper implements SinkFunction<RowData>, CheckpointedFunction {
    private static final long serialVersionUID = 1L;

    private final String name;
    private final RowType type;
    private final ArrayList<String> rows = new ArrayList<>();
    private transient ListState<String> state;

    Keeper(String name, RowType type) {
      this.name = name;
      this.type = type;
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
      state =
          context
              .getOperatorStateStore()
              .getListState(new ListStateDescriptor<>("rows", String.class));
      state.get().forEach(rows::add);
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
      state.update(rows);
    }

    @Override
    public void invoke(RowData row, SinkFunction.Context context) {
      String stamp = name.contains("stamped") ? " at " + context.timestamp() : "";
      rows.add(
          ORDER.incrementAndGet() + row.getRowKind().shortString() + Rows.text(row, type) + stamp);
      onRow.accept(RECEIVED.incrementAndGet());
    }

    @Override
    public void finish() {
      OUTPUTS.merge(
          name, rows, (first, second) -> Stream.concat(first.stream(), second.stream()).toList());
    }
  }
}
