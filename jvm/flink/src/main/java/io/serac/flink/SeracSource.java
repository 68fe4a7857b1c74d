package io.serac.flink;

import io.serac.flink.read.Sources;
import io.serac.flink.runtime.Settings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.flink.source.IcebergSource;
import org.apache.iceberg.flink.source.StreamingStartingStrategy;
import org.apache.iceberg.flink.source.assigner.SplitAssignerFactory;
import org.apache.iceberg.flink.source.reader.RowDataConverter;
import org.apache.iceberg.flink.source.split.IcebergSourceSplit;
import org.apache.iceberg.flink.source.split.SerializableComparator;

/** Builds an {@link IcebergSource} that reads through the engine. Each method is that builder's. */
public final class SeracSource<T> {
  private final IcebergSource.Builder<T> stock;
  private ReadableConfig configuration = new Configuration();

  private SeracSource(IcebergSource.Builder<T> stock) {
    this.stock = stock;
  }

  public static SeracSource<RowData> forRowData() {
    return new SeracSource<>(IcebergSource.forRowData());
  }

  public static <T> SeracSource<T> forOutputType(RowDataConverter<T> converter) {
    return new SeracSource<>(IcebergSource.forOutputType(converter));
  }

  /** Serac's settings come from {@link #flinkConfig} alone, as there is no environment yet. */
  public IcebergSource<T> build() {
    return Sources.accelerate(stock.build(), Settings.of(configuration));
  }

  public DataStream<T> buildStream(StreamExecutionEnvironment environment) {
    Settings settings = Settings.of(configuration, environment.getConfiguration());
    return Sources.accelerate(stock.buildStream(environment), settings);
  }

  /** Serac's settings are read from here too, ahead of the environment's. */
  public SeracSource<T> flinkConfig(ReadableConfig value) {
    configuration = value;
    stock.flinkConfig(value);
    return this;
  }

  public SeracSource<T> tableLoader(TableLoader value) {
    stock.tableLoader(value);
    return this;
  }

  public SeracSource<T> table(Table value) {
    stock.table(value);
    return this;
  }

  public SeracSource<T> assignerFactory(SplitAssignerFactory value) {
    stock.assignerFactory(value);
    return this;
  }

  public SeracSource<T> splitComparator(SerializableComparator<IcebergSourceSplit> value) {
    stock.splitComparator(value);
    return this;
  }

  public SeracSource<T> caseSensitive(boolean value) {
    stock.caseSensitive(value);
    return this;
  }

  public SeracSource<T> useSnapshotId(Long value) {
    stock.useSnapshotId(value);
    return this;
  }

  public SeracSource<T> streamingStartingStrategy(StreamingStartingStrategy value) {
    stock.streamingStartingStrategy(value);
    return this;
  }

  public SeracSource<T> startSnapshotTimestamp(Long value) {
    stock.startSnapshotTimestamp(value);
    return this;
  }

  public SeracSource<T> startSnapshotId(Long value) {
    stock.startSnapshotId(value);
    return this;
  }

  public SeracSource<T> tag(String value) {
    stock.tag(value);
    return this;
  }

  public SeracSource<T> branch(String value) {
    stock.branch(value);
    return this;
  }

  public SeracSource<T> startTag(String value) {
    stock.startTag(value);
    return this;
  }

  public SeracSource<T> endTag(String value) {
    stock.endTag(value);
    return this;
  }

  public SeracSource<T> endSnapshotId(Long value) {
    stock.endSnapshotId(value);
    return this;
  }

  public SeracSource<T> asOfTimestamp(Long value) {
    stock.asOfTimestamp(value);
    return this;
  }

  public SeracSource<T> splitSize(Long value) {
    stock.splitSize(value);
    return this;
  }

  public SeracSource<T> splitLookback(Integer value) {
    stock.splitLookback(value);
    return this;
  }

  public SeracSource<T> splitOpenFileCost(Long value) {
    stock.splitOpenFileCost(value);
    return this;
  }

  public SeracSource<T> streaming(boolean value) {
    stock.streaming(value);
    return this;
  }

  public SeracSource<T> monitorInterval(Duration value) {
    stock.monitorInterval(value);
    return this;
  }

  public SeracSource<T> nameMapping(String value) {
    stock.nameMapping(value);
    return this;
  }

  public SeracSource<T> project(Schema value) {
    stock.project(value);
    return this;
  }

  public SeracSource<T> project(ResolvedSchema value) {
    stock.project(value);
    return this;
  }

  public SeracSource<T> filters(List<Expression> values) {
    stock.filters(values);
    return this;
  }

  public SeracSource<T> limit(Long value) {
    stock.limit(value);
    return this;
  }

  public SeracSource<T> includeColumnStats(boolean value) {
    stock.includeColumnStats(value);
    return this;
  }

  public SeracSource<T> planParallelism(int value) {
    stock.planParallelism(value);
    return this;
  }

  public SeracSource<T> exposeLocality(boolean value) {
    stock.exposeLocality(value);
    return this;
  }

  public SeracSource<T> maxAllowedPlanningFailures(int value) {
    stock.maxAllowedPlanningFailures(value);
    return this;
  }

  public SeracSource<T> set(String key, String value) {
    stock.set(key, value);
    return this;
  }

  public SeracSource<T> setAll(Map<String, String> values) {
    stock.setAll(values);
    return this;
  }

  public SeracSource<T> watermarkColumn(String value) {
    stock.watermarkColumn(value);
    return this;
  }

  public SeracSource<T> watermarkColumnTimeUnit(TimeUnit value) {
    stock.watermarkColumnTimeUnit(value);
    return this;
  }
}
