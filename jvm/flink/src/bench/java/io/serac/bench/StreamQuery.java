package io.serac.bench;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/**
 * A streaming query at parallelism 2, with a checkpoint every 10 seconds, whose result is
 * discarded.
 *
 * @param tables their definitions, with $connector in place of the connector's name
 */
record StreamQuery(List<String> tables, String query, String backend, Path checkpoints)
    implements Workload {
  private static final LongAdder ROWS = new LongAdder();
  private static final LongAdder CHECKSUM = new LongAdder();
  private static final Map<Object, Row> LATEST = new ConcurrentHashMap<>();

  /** The time is from the job's submission to its end. */
  @Override
  public Run run(boolean isSerac) throws Exception {
    StreamExecutionEnvironment environment = environment();
    StreamTableEnvironment session = session(environment, isSerac);
    session
        .createStatementSet()
        .add(session.sqlQuery(query).insertInto(TableDescriptor.forConnector("blackhole").build()))
        .attachAsDataStream();
    return new Run(environment.execute().getNetRuntime() / 1e3, () -> answer(isSerac));
  }

  private StreamExecutionEnvironment environment() {
    Configuration settings = new Configuration(Events.STRICT);
    settings.setString("state.backend.type", backend);
    settings.setString("execution.checkpointing.interval", "10 s");
    settings.setString("execution.checkpointing.incremental", "true");
    settings.setString("execution.checkpointing.dir", checkpoints.toUri().toString());
    settings.setString("restart-strategy.type", "none");
    settings.setString("taskmanager.memory.managed.size", "2 gb");
    settings.setString("table.exec.iceberg.infer-source-parallelism", "false");
    return StreamExecutionEnvironment.createLocalEnvironment(2, settings);
  }

  private StreamTableEnvironment session(StreamExecutionEnvironment environment, boolean isSerac) {
    StreamTableEnvironment session = StreamTableEnvironment.create(environment);
    tables.forEach(
        table -> session.executeSql(table.replace("$connector", isSerac ? "serac" : "iceberg")));
    return session;
  }

  /** Runs the query for the size and the checksum of the table that its changes leave. */
  @Override
  public String answer(boolean isSerac) throws Exception {
    StreamExecutionEnvironment environment = environment();
    StreamTableEnvironment session = session(environment, isSerac);
    session
        .toChangelogStream(session.sqlQuery(query), Schema.derived(), ChangelogMode.all())
        .filter(query.contains("gives upserts") ? StreamQuery::upsert : StreamQuery::add)
        .sinkTo(new DiscardingSink<>());
    environment.execute();
    LATEST.values().forEach(StreamQuery::add);
    LATEST.clear();
    return ROWS.sumThenReset() + " rows, checksum " + CHECKSUM.sumThenReset();
  }

  private static boolean upsert(Row change) {
    LATEST.put(change.getField(0), change);
    return false;
  }

  private static boolean add(Row change) {
    int sign =
        change.getKind() == RowKind.INSERT || change.getKind() == RowKind.UPDATE_AFTER ? 1 : -1;
    change.setKind(RowKind.INSERT);
    ROWS.add(sign);
    CHECKSUM.add((long) sign * change.hashCode());
    return false;
  }
}
