package io.serac.flink.write;

import io.serac.flink.runtime.Intercepted;
import io.serac.flink.runtime.Internals;
import io.serac.flink.runtime.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.AbstractMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.iceberg.flink.sink.RowDataTaskWriterFactory;
import org.apache.iceberg.io.TaskWriter;

/** Puts the engine's writers inside Iceberg's, which go on flushing and counting as before. */
final class Writers {
  private static final String FACTORY = "taskWriterFactory";

  private Writers() {}

  /** FlinkSink's operator, before it is opened. */
  static void replaceInOperator(Object operator, Settings settings) {
    Internals.set(
        operator, FACTORY, NativeWriterFactory.replace(Internals.get(operator, FACTORY), settings));
  }

  /** Stands in for an IcebergSink. */
  static <T> Sink<T> ofOneTable(Sink<T> sink, Settings settings) {
    return Intercepted.of(
        sink, made -> made instanceof SinkWriter ? replaceInWriter(made, settings) : made);
  }

  /** Stands in for either of the sinks within a DynamicIcebergSink's topology. */
  static <T> Sink<T> ofManyTables(Sink<T> sink, Settings settings) {
    return Intercepted.of(
        sink, made -> made instanceof SinkWriter ? replaceInCache(made, settings) : made);
  }

  private static Object replaceInWriter(Object writer, Settings settings) {
    RowDataTaskWriterFactory factory =
        NativeWriterFactory.replace(Internals.get(writer, FACTORY), settings);
    factory.initialize(Internals.get(writer, "subTaskId"), Internals.get(writer, "attemptId"));
    try {
      Internals.<TaskWriter<?>>get(writer, "writer").close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Internals.set(writer, FACTORY, factory);
    Internals.set(writer, "writer", factory.create());
    return writer;
  }

  private static Object replaceInCache(Object writer, Settings settings) {
    Map<Object, RowDataTaskWriterFactory> cache = Internals.get(writer, "taskWriterFactories");
    Internals.set(
        writer,
        "taskWriterFactories",
        new AbstractMap<Object, RowDataTaskWriterFactory>() {
          @Override
          public RowDataTaskWriterFactory computeIfAbsent(
              Object target, Function<Object, ? extends RowDataTaskWriterFactory> stock) {
            return cache.computeIfAbsent(
                target, key -> NativeWriterFactory.replace(stock.apply(key), settings));
          }

          @Override
          public Set<Entry<Object, RowDataTaskWriterFactory>> entrySet() {
            return cache.entrySet();
          }
        });
    return writer;
  }
}
