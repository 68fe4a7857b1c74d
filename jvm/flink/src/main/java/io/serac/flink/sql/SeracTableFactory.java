package io.serac.flink.sql;

import io.serac.flink.plan.Planners;
import io.serac.flink.read.Sources;
import io.serac.flink.runtime.Intercepted;
import io.serac.flink.runtime.Settings;
import io.serac.flink.write.Sinks;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.iceberg.flink.FlinkCatalog;
import org.apache.iceberg.flink.FlinkDynamicTableFactory;

/** {@code 'connector'='serac'}: Iceberg's tables, whose streams get the engine as they are made. */
public final class SeracTableFactory extends FlinkDynamicTableFactory {
  static final String IDENTIFIER = "serac";

  public SeracTableFactory() {}

  SeracTableFactory(FlinkCatalog catalog) {
    super(catalog);
  }

  @Override
  public String factoryIdentifier() {
    return IDENTIFIER;
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    Planners.hook(context.getConfiguration());
    Settings settings = Settings.of(context.getConfiguration());
    return (DynamicTableSource) follow(super.createDynamicTableSource(context), settings);
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    Planners.hook(context.getConfiguration());
    Settings settings = Settings.of(context.getConfiguration());
    return (DynamicTableSink) follow(super.createDynamicTableSink(context), settings);
  }

  /** The planner goes from a table through its copies to a provider, and from there to a stream. */
  private static Object follow(Object step, Settings settings) {
    if (step instanceof DynamicTableSource
        || step instanceof DynamicTableSink
        || step instanceof DataStreamScanProvider
        || step instanceof DataStreamSinkProvider) {
      return Intercepted.of(step, next -> follow(next, settings));
    }
    if (step instanceof DataStream<?> stream) {
      return Sources.accelerate(stream, settings);
    }
    return step instanceof DataStreamSink<?> sink ? Sinks.accelerate(sink, settings) : step;
  }
}
