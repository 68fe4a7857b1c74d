package io.serac.flink;

import io.serac.flink.runtime.Settings;
import io.serac.flink.write.Sinks;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.Row;
import org.apache.iceberg.DistributionMode;
import org.apache.iceberg.Table;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.flink.sink.FlinkSink;
import org.apache.iceberg.flink.sink.shuffle.StatisticsType;

/** Appends a {@link FlinkSink} that writes through the engine. Each method is that builder's. */
public final class SeracFlinkSink {
  private final FlinkSink.Builder stock;
  private final ReadableConfig environment;
  private ReadableConfig configuration = new Configuration();

  private SeracFlinkSink(DataStream<?> input, FlinkSink.Builder stock) {
    this.stock = stock;
    environment = input.getExecutionEnvironment().getConfiguration();
  }

  public static SeracFlinkSink forRowData(DataStream<RowData> input) {
    return new SeracFlinkSink(input, FlinkSink.forRowData(input));
  }

  public static SeracFlinkSink forRow(DataStream<Row> input, ResolvedSchema schema) {
    return new SeracFlinkSink(input, FlinkSink.forRow(input, schema));
  }

  public static <T> SeracFlinkSink builderFor(
      DataStream<T> input, MapFunction<T, RowData> mapper, TypeInformation<RowData> type) {
    return new SeracFlinkSink(input, FlinkSink.builderFor(input, mapper, type));
  }

  public DataStreamSink<Void> append() {
    return Sinks.accelerate(stock.append(), Settings.of(configuration, environment));
  }

  /** Serac's settings are read from here too, ahead of the environment's. */
  public SeracFlinkSink flinkConf(ReadableConfig value) {
    configuration = value;
    stock.flinkConf(value);
    return this;
  }

  public SeracFlinkSink table(Table value) {
    stock.table(value);
    return this;
  }

  public SeracFlinkSink tableLoader(TableLoader value) {
    stock.tableLoader(value);
    return this;
  }

  public SeracFlinkSink set(String key, String value) {
    stock.set(key, value);
    return this;
  }

  public SeracFlinkSink setAll(Map<String, String> values) {
    stock.setAll(values);
    return this;
  }

  public SeracFlinkSink resolvedSchema(ResolvedSchema value) {
    stock.resolvedSchema(value);
    return this;
  }

  public SeracFlinkSink overwrite(boolean value) {
    stock.overwrite(value);
    return this;
  }

  public SeracFlinkSink distributionMode(DistributionMode value) {
    stock.distributionMode(value);
    return this;
  }

  public SeracFlinkSink rangeDistributionStatisticsType(StatisticsType value) {
    stock.rangeDistributionStatisticsType(value);
    return this;
  }

  public SeracFlinkSink rangeDistributionSortKeyBaseWeight(double value) {
    stock.rangeDistributionSortKeyBaseWeight(value);
    return this;
  }

  public SeracFlinkSink writeParallelism(int value) {
    stock.writeParallelism(value);
    return this;
  }

  public SeracFlinkSink upsert(boolean value) {
    stock.upsert(value);
    return this;
  }

  public SeracFlinkSink equalityFieldColumns(List<String> values) {
    stock.equalityFieldColumns(values);
    return this;
  }

  public SeracFlinkSink uidPrefix(String value) {
    stock.uidPrefix(value);
    return this;
  }

  public SeracFlinkSink setSnapshotProperties(Map<String, String> values) {
    stock.setSnapshotProperties(values);
    return this;
  }

  public SeracFlinkSink setSnapshotProperty(String key, String value) {
    stock.setSnapshotProperty(key, value);
    return this;
  }

  public SeracFlinkSink toBranch(String value) {
    stock.toBranch(value);
    return this;
  }
}
