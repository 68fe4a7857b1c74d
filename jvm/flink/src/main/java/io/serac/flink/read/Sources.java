package io.serac.flink.read;

import io.serac.flink.runtime.Internals;
import io.serac.flink.runtime.Settings;
import io.serac.flink.runtime.Unsupported;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.transformations.SourceTransformation;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.flink.source.IcebergSource;
import org.apache.iceberg.flink.source.reader.ConverterReaderFunction;
import org.apache.iceberg.flink.source.reader.RowDataConverter;
import org.apache.iceberg.flink.source.reader.RowDataReaderFunction;

/** Gives a source that Iceberg has built the engine's reader. */
public final class Sources {
  private Sources() {}

  /** Takes a stream that comes straight from Iceberg, and returns it. */
  public static <T> DataStream<T> accelerate(DataStream<T> stream, Settings settings) {
    if (stream.getTransformation() instanceof SourceTransformation<?, ?, ?> node
        && node.getSource() instanceof IcebergSource<?> source) {
      accelerate(source, settings);
    } else if (settings.enabled()) {
      settings.fallBack("a read", "table.exec.iceberg.use-flip27-source is false");
    }
    return stream;
  }

  /** Changes the source, and returns it. */
  public static <T> IcebergSource<T> accelerate(IcebergSource<T> source, Settings settings) {
    if (!settings.enabled()) {
      return source;
    }
    String work = "a read";
    try {
      work = "the read of " + Internals.<String>get(source, "tableName");
      Object stock = Internals.get(source, "readerFunction");
      Internals.set(source, "readerFunction", replacement(stock, work, settings));
    } catch (Unsupported | ValidationException e) {
      settings.fallBack(work, e.getMessage());
    }
    return source;
  }

  private static NativeReaderFunction<?> replacement(Object stock, String work, Settings settings) {
    boolean converts = stock.getClass() == ConverterReaderFunction.class;
    if (!converts && stock.getClass() != RowDataReaderFunction.class) {
      throw new Unsupported("it reads a metadata table");
    }
    ReadSpec spec = ReadSpec.of(stock);
    new Conditions(spec)
        .reasons()
        .forEach(reason -> settings.fallBack("a filter in " + work, reason));
    if (converts) {
      RowDataConverter<?> converter = Internals.get(stock, "converter");
      return new NativeReaderFunction<Object>(work, settings, spec, converter::apply);
    }
    return new NativeReaderFunction<RowData>(work, settings, spec, row -> row);
  }
}
