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
import org.apache.iceberg.flink.sink.IcebergSink;
import org.apache.iceberg.flink.sink.shuffle.StatisticsType;

/** Appends an {@link IcebergSink} that writes through the engine. Each method is that builder's. */
public final class SeracSink {
  private final IcebergSink.Builder stock;
  private final ReadableConfig environment;
  private ReadableConfig configuration = new Configuration();

  private SeracSink(DataStream<?> input, IcebergSink.Builder stock) {
    this.stock = stock;
    environment = input.getExecutionEnvironment().getConfiguration();
  }

  public static SeracSink forRowData(DataStream<RowData> input) {
    return new SeracSink(input, IcebergSink.forRowData(input));
  }

  public static SeracSink forRow(DataStream<Row> input, ResolvedSchema schema) {
    return new SeracSink(input, IcebergSink.forRow(input, schema));
  }

  public static <T> SeracSink builderFor(
      DataStream<T> input, MapFunction<T, RowData> mapper, TypeInformation<RowData> type) {
    return new SeracSink(input, IcebergSink.builderFor(input, mapper, type));
  }

  public DataStreamSink<RowData> append() {
    return Sinks.accelerate(stock.append(), Settings.of(configuration, environment));
  }

  /** Serac's settings are read from here too, ahead of the environment's. */
  public SeracSink flinkConf(ReadableConfig value) {
    configuration = value;
    stock.flinkConf(value);
    return this;
  }

  public SeracSink table(Table value) {
    stock.table(value);
    return this;
  }

  public SeracSink tableLoader(TableLoader value) {
    stock.tableLoader(value);
    return this;
  }

  public SeracSink set(String key, String value) {
    stock.set(key, value);
    return this;
  }

  public SeracSink setAll(Map<String, String> values) {
    stock.setAll(values);
    return this;
  }

  public SeracSink resolvedSchema(ResolvedSchema value) {
    stock.resolvedSchema(value);
    return this;
  }

  public SeracSink overwrite(boolean value) {
    stock.overwrite(value);
    return this;
  }

  public SeracSink distributionMode(DistributionMode value) {
    stock.distributionMode(value);
    return this;
  }

  public SeracSink rangeDistributionStatisticsType(StatisticsType value) {
    stock.rangeDistributionStatisticsType(value);
    return this;
  }

  public SeracSink rangeDistributionSortKeyBaseWeight(double value) {
    stock.rangeDistributionSortKeyBaseWeight(value);
    return this;
  }

  public SeracSink writeParallelism(int value) {
    stock.writeParallelism(value);
    return this;
  }

  public SeracSink upsert(boolean value) {
    stock.upsert(value);
    return this;
  }

  public SeracSink equalityFieldColumns(List<String> values) {
    stock.equalityFieldColumns(values);
    return this;
  }

  public SeracSink uidSuffix(String value) {
    stock.uidSuffix(value);
    return this;
  }

  public SeracSink snapshotProperties(Map<String, String> values) {
    stock.snapshotProperties(values);
    return this;
  }

  public SeracSink setSnapshotProperty(String key, String value) {
    stock.setSnapshotProperty(key, value);
    return this;
  }

  public SeracSink rewriteDataFiles() {
    stock.rewriteDataFiles();
    return this;
  }

  public SeracSink rewriteDataFiles(Map<String, String> values) {
    stock.rewriteDataFiles(values);
    return this;
  }

  public SeracSink expireSnapshots() {
    stock.expireSnapshots();
    return this;
  }

  public SeracSink expireSnapshots(Map<String, String> values) {
    stock.expireSnapshots(values);
    return this;
  }

  public SeracSink deleteOrphanFiles() {
    stock.deleteOrphanFiles();
    return this;
  }

  public SeracSink deleteOrphanFiles(Map<String, String> values) {
    stock.deleteOrphanFiles(values);
    return this;
  }

  public SeracSink convertEqualityDeletes() {
    stock.convertEqualityDeletes();
    return this;
  }

  public SeracSink convertEqualityDeletes(Map<String, String> values) {
    stock.convertEqualityDeletes(values);
    return this;
  }

  public SeracSink toBranch(String value) {
    stock.toBranch(value);
    return this;
  }
}
