package io.serac.flink.write;

import io.serac.flink.runtime.Internals;
import io.serac.flink.runtime.NativeMemory;
import io.serac.flink.runtime.Settings;
import io.serac.flink.runtime.Unsupported;
import io.serac.iceberg.TypeMessages;
import io.serac.iceberg.write.TableOutput;
import io.serac.iceberg.write.WriteMessages;
import io.serac.iceberg.write.WriteOptions;
import io.serac.proto.Node;
import io.serac.proto.Source;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.deletes.DeleteGranularity;
import org.apache.iceberg.flink.sink.RowDataTaskWriterFactory;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.io.TaskWriter;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.IntegerType;
import org.apache.iceberg.util.SerializableSupplier;

/** Makes the engine's writers in place of a stock factory's, with its options and file names. */
public final class NativeWriterFactory extends RowDataTaskWriterFactory {
  private static final long serialVersionUID = 1L;

  private final Settings settings;
  private final SerializableSupplier<Table> refreshedTable;
  private final WriteOptions options;
  private final boolean isUpsert;
  private final HashSet<String> loggedReasons = new HashSet<>();
  private transient Table table;
  private transient Shape shape;
  private transient Node plan;

  /** Returns the stock factory itself if the engine cannot write what it would. */
  public static RowDataTaskWriterFactory replace(
      RowDataTaskWriterFactory stock, Settings settings) {
    String work = "a write";
    try {
      work = describe(initialTable(stock));
      return new NativeWriterFactory(stock, options(stock), settings);
    } catch (Unsupported e) {
      settings.fallBack(work, e.getMessage());
      return stock;
    }
  }

  private NativeWriterFactory(
      RowDataTaskWriterFactory stock, WriteOptions options, Settings settings) {
    super(
        Internals.<SerializableSupplier<Table>>get(stock, "tableSupplier"),
        Internals.get(stock, "flinkSchema"),
        options.data().targetBytes(),
        options.data().format(),
        options.properties(),
        Internals.get(stock, "equalityFieldIds"),
        Internals.get(stock, "upsert"),
        options.data().schema(),
        options.data().spec());
    this.settings = settings;
    this.options = options;
    refreshedTable = Internals.get(stock, "tableSupplier");
    isUpsert = options.keys() != null && Internals.<Boolean>get(stock, "upsert");
    prepare();
  }

  private static Table initialTable(RowDataTaskWriterFactory factory) {
    return Internals.get(Internals.get(factory, "fileWriterFactory"), "table");
  }

  private static String describe(Table table) {
    return "the write to " + table.name();
  }

  private static WriteOptions options(RowDataTaskWriterFactory stock) {
    FileFormat format = Internals.get(stock, "format");
    Schema schema = Internals.get(stock, "schema");
    long targetBytes = Internals.get(stock, "targetFileSizeBytes");
    Map<String, String> properties =
        Internals.get(Internals.get(stock, "fileWriterFactory"), "writerProperties");
    WriteOptions.Data data =
        new WriteOptions.Data(format, schema, Internals.get(stock, "spec"), 0, targetBytes, true);
    Set<Integer> ids = Internals.get(stock, "equalityFieldIds");
    if (ids == null || ids.isEmpty()) {
      return new WriteOptions(data, null, null, properties);
    }
    boolean hasVectors = TableUtil.formatVersion(initialTable(stock)) > 2;
    boolean upsert = Internals.get(stock, "upsert");
    return new WriteOptions(
        data,
        new WriteOptions.Deletes(
            hasVectors ? FileFormat.PUFFIN : format, targetBytes, DeleteGranularity.FILE),
        new WriteOptions.Keys(List.copyOf(ids), upsert ? TypeUtil.select(schema, ids) : schema),
        properties);
  }

  private void prepare() {
    table = initialTable(this);
    WriteMessages messages = new WriteMessages(table, options);
    Unsupported.throwIfAny(messages.whyNot());
    Schema schema = options.data().schema();
    shape = new Shape(Internals.get(this, "flinkSchema"), schema.asStruct());
    Source.Builder rows = Source.newBuilder().setInput(NativeWriter.ROW_INPUT);
    schema.columns().forEach(column -> rows.addTypes(TypeMessages.of(column.type())));
    if (options.keys() != null) {
      rows.addTypes(TypeMessages.of(IntegerType.get()));
    }
    plan =
        Node.newBuilder()
            .setWrite(messages.streamMessage(NativeWriter.LOCATION_INPUT))
            .addChildren(Node.newBuilder().setRowSource(rows))
            .build();
  }

  @Override
  public TaskWriter<RowData> create() {
    if (plan == null) {
      prepare();
    }
    Optional<String> reason = settings.loadFailure();
    if (NativeMemory.usedBytes() >= settings.memoryBytes()) {
      reason = reason.or(() -> Optional.of("serac.memory.size is used up"));
    }
    if (reason.isPresent()) {
      if (loggedReasons.add(reason.get())) {
        settings.fallBack(describe(table), reason.get());
      }
      return super.create();
    }
    Internals.call(RowDataTaskWriterFactory.class, this, "refreshTable");
    OutputFileFactory names = Internals.get(this, "outputFileFactory");
    TableOutput.Store store = new TableOutput.Store(refreshedTable.get().io(), names, names);
    return new NativeWriter(
        settings, plan, shape, isUpsert, () -> new TableOutput(table, options, store, null));
  }
}
