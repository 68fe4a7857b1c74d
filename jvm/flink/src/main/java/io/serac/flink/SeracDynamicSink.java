package io.serac.flink;

import io.serac.flink.runtime.Settings;
import io.serac.flink.write.Sinks;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.flink.sink.dynamic.DynamicIcebergSink;
import org.apache.iceberg.flink.sink.dynamic.DynamicRecordGenerator;
import org.apache.iceberg.flink.sink.dynamic.TableCreator;

/**
 * Appends a {@link DynamicIcebergSink} that writes through the engine. Each method is that
 * builder's.
 */
public final class SeracDynamicSink<T> {
  private final DynamicIcebergSink.Builder<T> stock;
  private final ReadableConfig environment;
  private ReadableConfig configuration = new Configuration();

  private SeracDynamicSink(DataStream<?> input, DynamicIcebergSink.Builder<T> stock) {
    this.stock = stock;
    environment = input.getExecutionEnvironment().getConfiguration();
  }

  public static <T> SeracDynamicSink<T> forInput(DataStream<T> input) {
    return new SeracDynamicSink<>(input, DynamicIcebergSink.forInput(input));
  }

  /** Serac's own, in place of {@link #generator}: the function gets a cache of table names. */
  public SeracDynamicSink<T> router(Router<T> router) {
    return generator(new RoutingGenerator<>(router));
  }

  public DataStreamSink<?> append() {
    return Sinks.accelerate(stock.append(), Settings.of(configuration, environment));
  }

  /** Serac's settings are read from here too, ahead of the environment's. */
  public SeracDynamicSink<T> flinkConf(ReadableConfig value) {
    configuration = value;
    stock.flinkConf(value);
    return this;
  }

  public SeracDynamicSink<T> generator(DynamicRecordGenerator<T> value) {
    stock.generator(value);
    return this;
  }

  public SeracDynamicSink<T> catalogLoader(CatalogLoader value) {
    stock.catalogLoader(value);
    return this;
  }

  public SeracDynamicSink<T> set(String key, String value) {
    stock.set(key, value);
    return this;
  }

  public SeracDynamicSink<T> setAll(Map<String, String> values) {
    stock.setAll(values);
    return this;
  }

  public SeracDynamicSink<T> overwrite(boolean value) {
    stock.overwrite(value);
    return this;
  }

  public SeracDynamicSink<T> tableCreator(TableCreator value) {
    stock.tableCreator(value);
    return this;
  }

  public SeracDynamicSink<T> writeParallelism(int value) {
    stock.writeParallelism(value);
    return this;
  }

  public SeracDynamicSink<T> generatorSlotSharingGroup(String value) {
    stock.generatorSlotSharingGroup(value);
    return this;
  }

  public SeracDynamicSink<T> shuffleSinkSlotSharingGroup(String value) {
    stock.shuffleSinkSlotSharingGroup(value);
    return this;
  }

  public SeracDynamicSink<T> uidPrefix(String value) {
    stock.uidPrefix(value);
    return this;
  }

  public SeracDynamicSink<T> snapshotProperties(Map<String, String> values) {
    stock.snapshotProperties(values);
    return this;
  }

  public SeracDynamicSink<T> setSnapshotProperty(String key, String value) {
    stock.setSnapshotProperty(key, value);
    return this;
  }

  public SeracDynamicSink<T> toBranch(String value) {
    stock.toBranch(value);
    return this;
  }

  public SeracDynamicSink<T> immediateTableUpdate(boolean value) {
    stock.immediateTableUpdate(value);
    return this;
  }

  public SeracDynamicSink<T> dropUnusedColumns(boolean value) {
    stock.dropUnusedColumns(value);
    return this;
  }

  public SeracDynamicSink<T> cacheMaxSize(int value) {
    stock.cacheMaxSize(value);
    return this;
  }

  public SeracDynamicSink<T> cacheRefreshMs(long value) {
    stock.cacheRefreshMs(value);
    return this;
  }

  public SeracDynamicSink<T> inputSchemasPerTableCacheMaxSize(int value) {
    stock.inputSchemasPerTableCacheMaxSize(value);
    return this;
  }

  public SeracDynamicSink<T> caseSensitive(boolean value) {
    stock.caseSensitive(value);
    return this;
  }
}
